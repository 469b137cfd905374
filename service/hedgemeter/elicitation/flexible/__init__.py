"""The flexible utility: Bayesian elicitation of a person's costs. docs/using/method.md derives it.

`step` runs the parts in turn. `parameters`, `prior` and `response` are the model, and `posterior`
samples it. `loss` says what the remaining doubt costs. `stopping` decides whether to go on, and
`acquisition` chooses the next trade among `outcomes`. `findings` and `rates` sum a posterior up.
"""
