"""`python -m benchmarks.effort.tune FOLDER`: what the method's tuned numbers are worth.

Each variant meets the same simulated people on the folder's .npz files, and is set against the
present tuning, person by person. Tune on other data than that of the published tables.
"""

import ast
from dataclasses import replace
from itertools import product
from pathlib import Path

import click
from threadpoolctl import threadpool_limits

from benchmarks.effort.flexible_studies import FAR_OFF
from benchmarks.effort.trials import in_parallel, run, trials
from benchmarks.tables import mean, publish, table
from hedgemeter.elicitation.flexible.tuning import TUNED

PAGE = Path(__file__).parents[2] / "docs/contributing/effort.md"
ABLATIONS = {
    "No classes that all differ": {"graded_chance": 0, "itemised_chance": 0},
    "No groups or order": {"grouped_chance": 0, "distance_chance": 0, "triage_chance": 0},
    "Ticks ignored": {"tick_holds": 0.02, "tick_shift": 0, "overlooked": 1},
    "No hesitation": {"hesitant_chance": 0},
    "No counting or numbness": {"counter_chance": 0, "numb_chance": 0},
    "No aim at trust": {"trust_weight": 0},
    "No aim at rates": {"rate_weight": 0},
    "No Metropolis moves": {"moves": 0},
    "No patience limit": {"patience": 1000},
}


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("changes", nargs=-1)
@click.option("--sessions", default=48, show_default=True, help="For each kind of person.")
def main(data, changes, sessions):
    """Try each of CHANGES, such as "patience=14" or "bands=(0.1,1)". With none, ablate."""
    threadpool_limits(1)
    paths = sorted(data.glob("*.npz"))
    variants = {
        each: {each.split("=")[0]: ast.literal_eval(each.split("=")[1])} for each in changes
    }

    def results(tuning):
        quarters = (
            trials(paths, sessions // 4, biased=biased, tailored=tailored, tuning=tuning)
            for biased, tailored in product((False, True), repeat=2)
        )
        return in_parallel(run, [trial for quarter in quarters for trial in quarter])

    present = results(TUNED)

    def row(name, fields):
        pairs = list(zip(results(replace(TUNED, **fields)), present, strict=True))
        return {
            "Variant": name,
            "Excess": mean((a.excess - b.excess for a, b in pairs), "+.1%"),
            "Over 10%": mean(
                ((a.excess > FAR_OFF) - (b.excess > FAR_OFF) for a, b in pairs), "+.1%"
            ),
            "Questions": mean((a.questions - b.questions for a, b in pairs), "+.1f"),
            "Counted": mean((a.counted - b.counted for a, b in pairs), "+.1%"),
            "Settled": mean((a.settled - b.settled for a, b in pairs), "+.1%"),
            "Width of a rate": mean((a.width - b.width for a, b in pairs), "+.2f"),
        }

    rows = [row(*each) for each in (variants or ABLATIONS).items()]
    publish("tuning", table(rows), None if variants else PAGE)


if __name__ == "__main__":
    main()
