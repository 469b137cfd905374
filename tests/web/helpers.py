"""What the tests of pages and reports share."""

from axe_playwright_python.sync_playwright import Axe

from tests.support.data import CLASSES, instances

# It would close an attribute, a title or a style, run script, and expand as a template or mathtext.
MARKUP = "\"'></title></style><script>x=1</script><img id=pwned src=x onerror=x=1>{{7*7}}$\\bad$"
PICTURE = "data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg' width='900' height='300'/>"


def marked_up_rows():
    """Rows with `MARKUP` in every place that holds a user's text."""
    rows = instances(120, classes=[MARKUP + name for name in CLASSES])
    for row in rows:
        row["id"] += MARKUP
        row["predictions"] = {MARKUP + name: sets for name, sets in row["predictions"].items()}
        fields = {MARKUP: MARKUP, "nested": {"list": [MARKUP]}}
        row["display"] = {"text": MARKUP, "image": f"{PICTURE}#{MARKUP}", "fields": fields}
    return rows


def violations(page):
    """What axe finds, however slight."""
    found = Axe().run(page).response["violations"]
    return [(each["id"], each["impact"], each["nodes"][0]["html"]) for each in found]


def scrolls_sideways(page):
    return page.evaluate("document.documentElement.scrollWidth > document.body.clientWidth")
