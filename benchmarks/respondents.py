"""Simulated respondents. They see what a person sees, and share no code with the service."""

import math
from dataclasses import dataclass
from random import Random

OTHER_SIDE = {"a": "b", "b": "a", "tie": "tie"}


def utility(outcome, theta):
    """An outcome is the size of a set that holds the label, or 0."""
    return theta / outcome + (1 - theta) / outcome**2 if outcome else 0.0


def outcomes(question):
    """Side a's outcomes and side b's, from a question as the API gives it."""
    if "scenario" in question:
        return [
            [tally["size"] * tally["correct"] for tally in side for _ in range(tally["count"])]
            for side in (question["scenario"]["a"], question["scenario"]["b"])
        ]
    rows = question["instances"]
    return [[len(row[side]) * (row["label"] in row[side]) for row in rows] for side in "ab"]


@dataclass(frozen=True)
class Respondent:
    flips: float = 0.0
    """The share of answers that go to the wrong side."""
    wobble: float = 0.0
    """The standard deviation of θ from question to question."""
    misjudgement: float = 0.0
    """The standard deviation of the error in each row's gap in utility."""
    band: float = 0.0
    """How near the threshold θ must be for the sides to seem equally good."""
    picks_a: float = 0.0
    """The share of questions at which they pick side a without looking."""

    def choose(self, a, b, theta, random: Random):
        if random.random() < self.picks_a:
            return "a"
        theta += random.gauss(0, self.wobble)

        def lead(theta):
            return sum(utility(x, theta) - utility(y, theta) for x, y in zip(a, b, strict=True))

        seen = lead(theta) + random.gauss(0, self.misjudgement * math.sqrt(len(a)))
        if abs(seen) <= self.band * abs(lead(1) - lead(0)) + 1e-12:
            return "tie"
        choice = "a" if seen > 0 else "b"
        return OTHER_SIDE[choice] if random.random() < self.flips else choice


FLAWLESS = Respondent()
RANDOM_CLICKER = Respondent(flips=0.5)
ERRING = {
    "Flawless": FLAWLESS,
    "10% of answers flipped": Respondent(flips=0.1),
    "θ wobbles (sd 0.1), 5% flipped": Respondent(wobble=0.1, flips=0.05),
    "Misjudges each row (sd 0.03), 5% flipped": Respondent(misjudgement=0.03, flips=0.05),
    "Ties within 0.12, wobble 0.05": Respondent(band=0.12, wobble=0.05),
    "Picks side a one time in five": Respondent(picks_a=0.2),
    "Wobble 0.25, 10% flipped": Respondent(wobble=0.25, flips=0.1),
}


def flawless_choice(question, theta):
    """The right answer to a question as the API gives it."""
    return FLAWLESS.choose(*outcomes(question), theta, Random(0))
