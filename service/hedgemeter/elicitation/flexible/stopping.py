"""When a session may end: once little is left to gain, and the answers are unlike random clicks."""

import math
from collections.abc import Sequence
from random import Random

import numpy as np

from hedgemeter.elicitation.data.predictions import Floats
from hedgemeter.elicitation.flexible.response import REPLY
from hedgemeter.elicitation.flexible.tuning import Tuning
from hedgemeter.elicitation.questions import Answer, Batch

CLICKERS = np.log([[0.5, 0.5, 0.001], [0.45, 0.45, 0.1], [1 / 3, 1 / 3, 1 / 3], [0.05, 0.05, 0.9]])
"""The log-chance of each reply from those who say "close" never, seldom, as any button, or most."""
HOPELESS = -math.log(300)
FEWEST_TO_GIVE_UP = 8
HEAD_START = math.log(4)
"""For a person whose earlier session was trusted."""
PER_QUESTION = 0.5
"""About what a question earns that is asked for trust alone."""
RUN = 3


class Risk:
    """The excess of the choice, against what the owner will bear."""

    def __init__(
        self, excess: Floats, besides: float, max_excess: float, target: float, tuning: Tuning
    ) -> None:
        """`excess` has equally likely values. No answer can remove the excess `besides`."""
        excess = np.minimum(excess, max(tuning.worst_excess, 2 * max_excess))
        self.stated = tuning.stated_share * float(excess.mean()) + besides
        self.confidence = float((excess + besides <= max_excess + 1e-6).mean())
        self.settled = self.confidence >= tuning.settled_chance and self.stated <= 0.6 * max_excess
        self._reducible, self._target = float(excess.mean()), target * max_excess
        self._tail = float((excess > max_excess).mean()) / (1 - tuning.settled_chance)
        self._patience = tuning.patience

    def doubt(self, answers: int) -> float:
        """At 1 or less, more questions are not worth asking. Later ones must promise more."""
        weariness = 1 + (answers / self._patience) ** 4
        return max(self._reducible / (self._target * weariness), self._tail / max(weariness - 1, 1))


class Trust:
    """Whether the answers are unlike clicks made without looking.

    Each question keeps the forecast that was made of its answer. The *evidence* is the log of how
    much better the forecasts did than a clicker's habit would. Whatever the forecasts, the chance
    that such a clicker's evidence ever reaches x is at most exp(−x). That is Ville's inequality.
    """

    def __init__(self, answers: Sequence[Answer], returning: bool, tuning: Tuning) -> None:
        replies = [REPLY[choice] for _, choice in answers]
        evidence = np.full(len(CLICKERS), HEAD_START * returning)
        for (batch, _), reply in zip(answers, replies, strict=True):
            if batch.forecast:
                evidence += math.log(batch.forecast[reply]) - CLICKERS[:, reply]
        self._lacking: Floats = math.log(tuning.trust_factor) - evidence
        self._habit = replies[0] if len(replies) >= RUN and len(set(replies)) == 1 else None
        self.trusted = not answers or bool(self._lacking.max() <= 0 and self._habit is None)
        self.hopeless = bool(evidence.min() < HOPELESS) and len(replies) >= FEWEST_TO_GIVE_UP
        self.questions_left = max(float(self._lacking.max()), 0) / PER_QUESTION

    def gains(self, forecasts: Floats) -> Floats:
        """(Q,) How much of what is lacking to expect from questions with (3, Q) forecasts."""
        now = max(self._lacking.max(), PER_QUESTION * (self._habit is not None))
        after = self._lacking_after(forecasts)
        # A little beyond enough is worth having, as the next answer may be a slip.
        expected = now - (forecasts * np.maximum(after, -0.3)).sum(axis=0)
        return np.asarray(expected.clip(0) * (now > 0))

    def chances_to_keep(self, forecasts: Floats) -> Floats:
        """(Q,) The chance that the answers are trusted after each question."""
        return np.asarray((forecasts * (self._lacking_after(forecasts) <= 0)).sum(axis=0))

    def _lacking_after(self, forecasts: Floats) -> Floats:
        """(3, Q) What would be lacking after each reply."""
        return np.asarray(
            (self._lacking[:, None] + CLICKERS).max(axis=0)[:, None] - np.log(forecasts)
        )

    def placed(self, batch: Batch, random: Random) -> Batch:
        """Sides are drawn at random, but to a person who keeps to one, the other looks better."""
        assert batch.forecast
        a, b, _ = batch.forecast
        one_sided = self._habit in (REPLY["a"], REPLY["b"])
        swap = (a > b) == (self._habit == REPLY["a"]) if one_sided else random.random() < 0.5
        return batch.mirrored() if swap else batch
