"""A session's estimate of the costs, as callers are shown it."""

from collections.abc import Callable, Sequence

from hedgemeter.elicitation.flexible.findings import estimate_in, percentile
from hedgemeter.elicitation.options import Options
from hedgemeter.elicitation.state import Findings
from hedgemeter.elicitation.stated import written
from hedgemeter.schemas.costs import Costs, Untouched


def estimate(options: Options, findings: Findings, classes: Sequence[str]) -> Costs:
    """A flexible session's costs, with their ranges and the parts that no answer touched."""
    reply = percentile(options, findings, classes, "estimate")
    low, high = (percentile(options, findings, classes, end) for end in ("low", "high"))
    if findings.estimate:
        groups = (options.costs and options.costs.groups) or options.groups
        reply = written(estimate_in(options, findings, classes), classes, groups)
        _extend(low, reply, min)
        _extend(high, reply, max)
    reply.low, reply.high = low, high
    touched = {classes[each.label] for each in findings.misses if each.touched}
    touched |= set(options.costs.miss if options.costs else ())
    reply.untouched = Untouched(
        miss=[name for name in classes if name not in touched],
        handling=[each.size for each in findings.sizes if not each.handling_touched],
        harm=[each.size for each in findings.sizes if not each.harm_touched],
    )
    reply.theta_clipped = findings.clipped
    return reply


def _extend(bounds: Costs, estimate: Costs, outer: Callable[[float, float], float]) -> None:
    """Widen the bounds to include the estimate. It is a mean, so it can lie beyond a percentile."""
    for name, miss in bounds.miss.items():
        bounds.miss[name] = outer(miss, estimate.miss.get(name, 1))
    by_size = {each.size: each for each in estimate.sizes}
    for bound in (each for each in bounds.sizes if each.size in by_size):
        for part in ("handling", "harm"):
            if (value := getattr(bound, part)) is not None:
                setattr(bound, part, outer(value, getattr(by_size[bound.size], part)))
