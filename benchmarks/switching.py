"""`python -m benchmarks.switching FILE...`: how often sampling noise alone changes the advice.

Each month's test set is drawn anew, with replacement, from the rows of a file. The models do not
change, so after the best has been found, every switch is a wasted one.
"""

from itertools import pairwise
from pathlib import Path

import click
import numpy as np

from benchmarks.tables import table
from hedgemeter import ingest
from hedgemeter.elicitation.costs import Costs, excess
from hedgemeter.elicitation.data.outputs import Outcomes, Outputs
from hedgemeter.elicitation.data.summary import tabulate
from hedgemeter.elicitation.decisions.decision import decide
from hedgemeter.elicitation.decisions.members import KnownPerson
from hedgemeter.elicitation.options import DEFAULTS

MONTHS = 10


def year(names, classes, outcomes, random):
    """For taking each month's winner, and for the advice: the changes, and the mean excess."""
    paper = Costs.paper(random.uniform(1, 3), len(classes))
    costs = Costs(random.lognormal(0, 0.8, len(classes)), paper.handling, paper.harm)
    truth = excess(costs.of(outcomes.labels, outcomes.sizes, outcomes.held).mean(axis=1))
    winners, deployed, rows = [], [], len(outcomes.labels)
    for _ in range(MONTHS + 1):
        dataset = tabulate(names, classes, outcomes.select(random.integers(rows, size=rows)))
        incumbent = names[deployed[-1]] if deployed else None
        decision = decide(dataset, [KnownPerson(costs)], DEFAULTS, incumbent)
        winners.append(names.index(decision.model))
        deployed.append(names.index(decision.advised))
    return [
        (sum(a != b for a, b in pairwise(choices)), truth[choices[1:]].mean())
        for choices in (winners, deployed)
    ]


@click.command()
@click.argument("files", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--people", default=100, show_default=True, help="Simulated, for each file.")
def main(files, people):
    """Compare taking each month's winner with switching only on advice, over ten months."""
    random, rows = np.random.default_rng(0), []
    for path in files:
        chunks = list(ingest.read(path, ingest.media_type_of("", path.name)))
        first, *others = (Outputs(chunk).outcomes for chunk in chunks)
        names, every = list(chunks[0].predictions), first.joined(*others)
        uploaded = Outcomes(every.labels, every.sizes[: len(names)], every.held[: len(names)])
        years = [year(names, chunks[-1].classes, uploaded, random) for _ in range(people)]
        row = {"File": path.name, "Rows": len(every.labels), "Models": len(names)}
        for rule, (changes, loss) in zip(("Winner", "Advice"), np.mean(years, axis=0), strict=True):
            row |= {f"{rule}: changes": f"{changes:.2f}", f"{rule}: excess": f"{loss:.1%}"}
        rows.append(row)
    click.echo(table(rows))


if __name__ == "__main__":
    main()
