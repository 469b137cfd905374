"""A session's estimate of the costs, as callers are shown it."""

from collections.abc import Sequence

from hedgemeter.elicitation.flexible.findings import estimate_in, percentile
from hedgemeter.elicitation.options import Options
from hedgemeter.elicitation.state import Findings
from hedgemeter.elicitation.stated import written
from hedgemeter.schemas.costs import Costs, Untouched


def estimate(options: Options, findings: Findings, classes: Sequence[str]) -> Costs:
    """A flexible session's costs, with their ranges and the parts that no answer touched."""
    reply = percentile(options, findings, classes, "estimate")
    if findings.estimate:
        groups = (options.costs and options.costs.groups) or options.groups
        reply = written(estimate_in(options, findings, classes), classes, groups)
    reply.low = percentile(options, findings, classes, "low")
    reply.high = percentile(options, findings, classes, "high")
    touched = {classes[each.label] for each in findings.misses if each.touched}
    touched |= set(options.costs.miss if options.costs else ())
    reply.untouched = Untouched(
        miss=[name for name in classes if name not in touched],
        handling=[each.size for each in findings.sizes if not each.handling_touched],
        harm=[each.size for each in findings.sizes if not each.harm_touched],
    )
    reply.theta_clipped = findings.clipped
    return reply
