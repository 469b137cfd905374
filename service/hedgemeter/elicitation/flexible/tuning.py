"""Every number of the method that was chosen by simulation. `benchmarks.effort.tune` varies them.

A `Span` is a range. docs/using/method.md says what each number does.
"""

from dataclasses import dataclass

Span = tuple[float, float]


@dataclass(frozen=True)
class Tuning:
    # Prior: lists.
    pair_quantiles: tuple[float, ...] = (0, 0.05, 0.22, 0.38, 0.88, 0.98, 1)
    pair_handlings: tuple[float, ...] = (0.003, 0.01, 0.04, 0.1, 0.5, 0.9, 2.5)
    """handling(2) at those quantiles. Most lie in the paper's range, which ends at 0.5."""
    dear_pairs: tuple[float, float] = (0.06, 0.5)
    """A pair is cheap below the first, and dear above the second."""
    growth_chances: tuple[tuple[float, ...], ...] = (
        (0.12, 0.05, 0.78, 0.05),
        (0.42, 0.1, 0.32, 0.16),
        (0.12, 0.08, 0.15, 0.65),
    )
    """Of each `Growth`, where a pair is cheap, middling or dear."""
    cliff_chances: tuple[float, ...] = (0.35, 0.05, 0.02)
    """The chance that lists past some length are of no use, where a pair is as above."""
    cliff_lengths: Span = (2.5, 10)
    ceilings: Span = (0.55, 1.3)
    powers: Span = (0.3, 1.6)
    harm_chances: tuple[tuple[float, ...], ...] = (
        (0.7, 0.15, 0.1, 0.05),
        (0.65, 0.08, 0.17, 0.1),
        (0.45, 0.03, 0.47, 0.05),
        (0.4, 0.05, 0.15, 0.4),
    )
    """Of each `Harm`, by `Growth`."""
    priced_empty_chances: tuple[float, ...] = (0.25, 0.25, 0.2, 0.5)
    """By `Growth`, the chance that an empty set has a price of its own, and is not a miss."""
    empty_prices: Span = (0.15, 0.9)

    # Prior: classes.
    graded_chance: float = 0.22
    """The chance that every class has its own miss."""
    spreads: Span = (0.4, 1.1)
    """The standard deviation of the log of such misses, and of itemised alarms."""
    grave_classes: float = 0.3
    """The expected number of classes that are grave to miss."""
    grave_misses: Span = (2, 40)
    itemised_chance: float = 0.1
    """The chance that every wrong option has its own price, in place of a handling by size."""
    dear_classes: float = 0.15
    """The expected number of classes that are dear to name."""
    dear_alarms: Span = (0.25, 4)
    misses_per_alarm: Span = (1.2, 8)
    """A class that is dear to name is often dearer still to miss."""
    overlooked: float = 0.12
    """The chance that such a class is not ticked, or that the whole opening is passed over."""
    ticked_share: float = 0.1
    """The share of the classes that a person ticks, if all differ to them."""
    tick_holds: float = 0.85
    """The chance that a ticked class is grave, or dear, to a person whose other classes are not."""
    tick_shift: float = 1.3
    """To a person whose classes all differ, a ticked one lies so many deviations up."""

    # Prior: groups and order.
    grouped_chance: float = 0.4
    sibling_handlings: Span = (0.01, 0.15)
    within_group: Span = (0.05, 0.7)
    further_group: Span = (0.03, 0.45)
    distance_chance: float = 0.2
    triage_chance: float = 0.3
    distance_powers: Span = (0.3, 1.8)
    too_mild_factors: Span = (1.5, 25)
    triage_options: Span = (0.007, 0.15)
    triage_empty: Span = (0.05, 0.5)
    """Like `triage_options`, as a share of the cost of calling the mildest class the gravest."""

    # Response.
    exact_chance: float = 0.3
    """The chance that a person works the totals out, and so has little noise and no bias."""
    exact_noises: Span = (0.005, 0.04)
    noises: Span = (0.07, 0.4)
    """The standard deviation of the error in the log of the sides' ratio."""
    lapse_rates: Span = (0.02, 0.25)
    hesitant_chance: float = 0.3
    bands: Span = (0.05, 0.8)
    counter_chance: float = 0.18
    counting_rates: Span = (0.1, 0.35)
    numb_chance: float = 0.18
    numbness: Span = (0.65, 0.95)
    wobble_chance: float = 0.06
    measuring_wobble_chance: float = 0.3
    """Under `measure`, whose interval must hold for those to whom θ itself wobbles."""
    wobbles: Span = (0.01, 0.09)

    # Posterior.
    first_particles: int = 6144
    particles: int = 1024
    effective_particles: int = 400
    max_stages: int = 7
    moves: int = 4

    # Loss.
    draws: int = 512
    """How many of the particles the candidates and the questions are weighed on."""
    rules: int = 32
    rule_cells: int = 12_000
    """The rows on which rules are compared, times the classes."""

    # Acquisition.
    outcomes: int = 128
    pairs: int = 48
    regret_scale: float = 0.04
    """Regrets count in proportion up to about this, and beyond it by their log."""
    theta_weight: float = 3
    hindrance_weight: float = 1
    rate_weight: float = 0.12
    trust_weight: float = 0.022
    """It is multiplied by the number of answers, as ever fewer are left in which to earn trust."""
    row_effort: float = 0.015
    measuring_row_effort: float = 0.005
    name_effort: float = 0.02
    """What a case and a named class take to read, where being asked at all takes 1."""

    # Stopping.
    rule_target: float = 0.2
    model_target: float = 0.19
    """The expected excess at which to stop, as a share of `max_excess`."""
    patience: float = 12
    """After so many answers the target has doubled, and it then grows fast."""
    worst_excess: float = 0.3
    """Greater excesses count as this. They come from a few draws, and would prolong a session."""
    stated_share: float = 0.75
    """The prior is wider than any one population, so true excesses are this share of its own."""
    wary_credibility: float = 0.98
    """The least share of the draws of θ in [β, γ], once the answers contradict one another."""
    settled_chance: float = 0.9
    trust_factor: float = 7
    """How many times better than a clicker's habit the forecasts must have done."""


TUNED = Tuning()
