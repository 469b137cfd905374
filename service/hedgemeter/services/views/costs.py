"""Costs, from a request to the method and back."""

from collections.abc import Sequence

import msgspec

from hedgemeter.elicitation import costs as method
from hedgemeter.elicitation.costs import StatedCosts
from hedgemeter.elicitation.decisions.appraisal import Typical
from hedgemeter.elicitation.decisions.members import elicited
from hedgemeter.elicitation.flexible.frame import SIZES
from hedgemeter.elicitation.options import Options
from hedgemeter.elicitation.state import Findings
from hedgemeter.schemas.costs import CostParts, Costs, SizeCost, Untouched


def stated(given: CostParts) -> StatedCosts:
    """Costs as the method takes them.

    Raises `InvalidInput` for what a schema cannot check, such as a size that is listed twice.
    """
    return StatedCosts.read(msgspec.to_builtins(given))


def shown(costs: StatedCosts) -> Costs:
    """Stated costs in their wire shape, where a part that is not stated is left out."""
    sizes = [SizeCost(each.size, each.handling, each.harm) for each in costs.sizes]
    return Costs(miss=dict(costs.miss), sizes=sizes)


def typical_costs(typical: Typical, classes: Sequence[str]) -> Costs:
    """A person's or a panel's costs, written out at the sizes between which they are linear."""
    costs = (
        typical if isinstance(typical, method.Costs) else method.Costs.paper(typical, len(classes))
    )
    sizes = sorted({min(size, len(classes)) for size in (*SIZES, len(classes))})
    return shown(costs.stated(classes, sizes))


def estimate(options: Options, findings: Findings, classes: Sequence[str]) -> Costs:
    """A flexible session's costs, with their ranges and the parts that no answer touched."""
    reply = shown(elicited(options, findings, classes))
    reply.low = shown(elicited(options, findings, classes, "low"))
    reply.high = shown(elicited(options, findings, classes, "high"))
    touched = {classes[each.label] for each in findings.misses if each.touched}
    touched |= set(options.costs.miss if options.costs else ())
    reply.untouched = Untouched(
        miss=[name for name in classes if name not in touched],
        handling=[each.size for each in findings.sizes if not each.handling_touched],
        harm=[each.size for each in findings.sizes if not each.harm_touched],
    )
    reply.theta_clipped = findings.clipped
    return reply
