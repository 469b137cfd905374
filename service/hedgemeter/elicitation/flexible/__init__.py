"""The flexible utility: Bayesian elicitation of a person's costs. docs/using/method.md derives it.

`parameters`, `prior` and `response` are the model, and `posterior` samples it. `loss` says what the
remaining doubt costs, and `inference` puts those together. At each `step`, `stopping` decides
whether to go on, and `acquisition` chooses the next trade among `outcomes`. `findings`, `rates` and
`packing` sum a posterior up for the session's log. `tuning` has the numbers chosen by simulation.
"""
