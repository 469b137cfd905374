"""Markdown tables, and their places in the docs."""

import re

import numpy as np


def mean(values, form=".1%"):
    """With its standard error."""
    values = np.array(list(values), dtype=float)
    if len(values) < 2:
        return "–"
    error = values.std(ddof=1) / np.sqrt(len(values))
    return f"{values.mean():{form}} ± {format(error, form).strip('+%')}"


def table(rows):
    """From dictionaries with the same keys."""
    lines = [list(rows[0]), ["---"] * len(rows[0]), *(row.values() for row in rows)]
    return "\n".join(f"| {' | '.join(map(str, cells))} |" for cells in lines)


def publish(name, text, *pages):
    """Print it, and put it between each page's `<!-- name -->` and the next `<!-- end -->`."""
    print(f"## {name}\n\n{text}\n", flush=True)
    for page in filter(None, pages):
        place = re.compile(rf"(?<=<!-- {name} -->\n).*?(?=<!-- end -->)", re.DOTALL)
        page.write_text(place.sub(lambda _: text + "\n", page.read_text(), count=1))
