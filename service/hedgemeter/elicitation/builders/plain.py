"""Check questions on real examples: one side is right where the other is wrong."""

from hedgemeter.elicitation.builders.interface import Brief
from hedgemeter.elicitation.kinds import OUTCOMES, kind
from hedgemeter.elicitation.questions import Batch


def build(brief: Brief) -> Batch | None:
    for supply in brief.supplies():
        for size in range(1, OUTCOMES):
            if supply.stock[:, kind(size, 0)].any():
                return supply.draw({kind(size, 0): 1}, brief.seen(), brief.random)
    return None
