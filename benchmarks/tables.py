"""Markdown tables, and their places in the docs."""

import re


def table(rows):
    """From dictionaries with the same keys."""
    lines = [list(rows[0]), ["---"] * len(rows[0]), *(row.values() for row in rows)]
    return "\n".join(f"| {' | '.join(map(str, cells))} |" for cells in lines)


def publish(name, text, page):
    """Print it, and put it between the page's `<!-- name -->` and the next `<!-- end -->`."""
    print(f"## {name}\n\n{text}\n", flush=True)
    if page:
        place = re.compile(rf"(?<=<!-- {name} -->\n).*?(?=<!-- end -->)", re.DOTALL)
        page.write_text(place.sub(lambda _: text + "\n", page.read_text(), count=1))
