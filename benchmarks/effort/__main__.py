"""`python -m benchmarks.effort`: rewrite the tables of the manual's page on effort."""

from pathlib import Path

import click
from threadpoolctl import threadpool_limits

from benchmarks.effort import flexible_studies, paper_studies, plot, predictions, typed_studies
from benchmarks.effort.simulation import Material
from benchmarks.tables import publish

ROOT = Path(__file__).parents[2]
BUILD = ROOT / "build/effort"
PAGES = ROOT / "docs/contributing/effort.md", ROOT / "README.md"
FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
NESTED, NOT_NESTED = ("lac_90", "lac_95", "lac_99"), ("other_model_lac_95",)


def paper(_, sessions):
    """The paper's utility, on conformal sets of its own."""
    materials = list(map(Material.read, predictions.conformal_sets(BUILD)))

    def pairs(names):
        every = (material.only("precise", name) for material in materials for name in names)
        return list(filter(paper_studies.allows_questions, every))

    plot.convergence(pairs(NESTED), 4 * sessions, ROOT / "docs/images/convergence.png")
    return {
        "paper-reading": paper_studies.reading(
            {"Nested": pairs(NESTED), "Not nested": pairs(NOT_NESTED)}, sessions
        ),
        "paper-erring": paper_studies.erring(materials, 8 * sessions),
        "paper-quest": paper_studies.against_quest(materials, sessions // 3 + 1),
    }


STUDIES = {
    "choosing": lambda paths, sessions: flexible_studies.choosing(paths, 3 * sessions),
    "one-in-many": lambda paths, sessions: flexible_studies.one_in_many(paths, 3 * sessions),
    "typed": lambda paths, sessions: typed_studies.excesses(paths, sessions // 3),
    "floors": lambda paths, sessions: typed_studies.floors(paths, 4 * sessions),
    "thresholds": typed_studies.thresholds,
    "measuring": lambda paths, sessions: flexible_studies.measuring(paths, 3 * sessions),
    "clicking": flexible_studies.clicking,
    "paper": paper,
}


@click.command()
@click.option("--data", type=FOLDER, help="Only print, for this folder's .npz files.")
@click.option("--only", type=click.Choice(STUDIES), multiple=True)
@click.option("--sessions", default=50, show_default=True, help="It scales every study.")
def main(data, only, sessions):
    """Measure what sessions cost simulated respondents, and how well they choose for them."""
    threadpool_limits(1)
    BUILD.mkdir(parents=True, exist_ok=True)
    paths = sorted(data.glob("*.npz")) if data else predictions.scores(BUILD)
    for study in only or [name for name in STUDIES if not (data and name == "paper")]:
        for name, text in STUDIES[study](paths, sessions).items():
            publish(name, text, *([] if data else PAGES))


if __name__ == "__main__":
    main()
