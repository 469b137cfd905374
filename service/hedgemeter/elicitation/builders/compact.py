"""Ask the batch that tells most per unit of reading."""

from hedgemeter.elicitation.builders.interface import Brief
from hedgemeter.elicitation.builders.menu import menu
from hedgemeter.elicitation.questions import Batch

USEFUL_GAIN = 0.35
"""A supply that can tell this much is used, even if a less preferred one could tell more."""
SKIPPED_DISCOUNT = 0.3


def build(brief: Brief) -> Batch | None:
    belief = brief.belief
    offers = []
    for supply in brief.supplies():
        choices = menu(supply, brief.options.max_batch_size)
        gains = belief.gains(choices.cuts)
        best_gain = gains.max(initial=0)
        offers.append((best_gain, supply, choices, gains))
        if best_gain >= USEFUL_GAIN:
            break
    best_gain, supply, choices, gains = max(offers, key=lambda offer: offer[0])
    if best_gain <= belief.negligible_gain:
        return None
    scores = gains / (choices.reading + belief.question_cost)
    for batch, choice in brief.answers:
        if choice == "skip":
            scores[choices.cuts.thresholds == batch.gap.threshold] *= SKIPPED_DISCOUNT
    return supply.draw(choices.recipe(int(scores.argmax())), brief.seen(), brief.random)
