"""`python -m benchmarks.service`: measure the service, and write the tables of its page."""

import time
from pathlib import Path

import click

from benchmarks.service import answers, client, endpoints, overload, rules, studies, uploads
from benchmarks.tables import publish

PAGE = Path(__file__).parents[2] / "docs/contributing/performance.md"
PARTS = {
    "answers": answers.by_data_set,
    "growth": answers.growth,
    "sessions": answers.session_sizes,
    "rules": rules.against_aps,
    "load": overload.under_load,
    "busy-core": overload.beside_a_busy_process,
    "memory": overload.memory,
    "formats": uploads.formats,
    "last-release": uploads.against_the_last_release,
    "shapes": uploads.shapes,
    "studies": studies.sizes,
    "crowds": endpoints.crowds,
    "calls": endpoints.calls,
    "client-uploads": lambda: client.uploads((2000, 1_000_000)),
    "client-calls": client.calls,
    "client-sweeps": client.sweeps,
    "client-starts": client.starts,
}


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(list(PARTS)))
@click.option("--print-only", is_flag=True, help="Leave the page as it is.")
def main(names, print_only):
    """Time the service on loopback. Without NAMES, run every part."""
    for name in names or PARTS:
        began = time.monotonic()
        publish(name, PARTS[name](), None if print_only else PAGE)
        print(f"({time.monotonic() - began:.0f} s)\n", flush=True)


if __name__ == "__main__":
    main()
