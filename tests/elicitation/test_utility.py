from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.respondents import utility
from hedgemeter.elicitation.paper.kinds import LARGEST_SET, kind
from hedgemeter.elicitation.paper.utility import U65, U80, worth
from hedgemeter.elicitation.questions import Gap, situation


@pytest.mark.parametrize(
    ("theta", "expected"),
    [
        (1, [0, 1, 0.5, 0.3333, 0.25, 0.2]),
        (U65, [0, 1, 0.65, 0.4667, 0.3625, 0.296]),
        (U80, [0, 1, 0.8, 0.6, 0.475, 0.392]),
    ],
)
def test_known_utilities(theta, expected):
    assert worth(np.arange(6), theta) == pytest.approx(expected, abs=1e-4)


def test_the_papers_example_has_threshold_two():
    """80% right singletons, against 65% right singletons and 20% right pairs."""
    gap = Gap.of({kind(1, 1): 65, kind(1, 2): 15, kind(0, 2): 5, kind(0, 0): 15})
    assert gap.threshold == 2
    assert gap.cautious_side == "b"


outcomes = st.integers(0, LARGEST_SET)


@given(st.dictionaries(st.tuples(outcomes, outcomes), st.integers(1, 9), min_size=1, max_size=4))
def test_thresholds_are_exact(counts):
    def lead(theta):
        theta = Fraction(theta)
        return sum(
            n * (Fraction(utility(a, theta)) - Fraction(utility(b, theta)))
            for (a, b), n in counts.items()
        )

    gap = Gap.of({kind(*pair): count for pair, count in counts.items()})
    if lead(1) * lead(3) < 0:
        assert gap.threshold == float(lead(0) / (lead(0) - lead(1)))
    else:
        assert gap.threshold is None


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        ("x", "y", "right_and_wrong"),
        ("", "xy", "right_and_wrong"),
        ("x", "xy", "right_nested"),
        ("xy", "xz", "right_not_nested"),
        ("y", "yz", "wrong_nested"),
        ("y", "z", "wrong_not_nested"),
    ],
)
def test_situations(a, b, expected):
    assert situation("x", list(a), list(b)) == situation("x", list(b), list(a)) == expected
