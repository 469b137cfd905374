"""Bring each catalogue up to date with the messages in the source: `make catalogues`.

To begin another language, make an empty file for it first, such as `nl.po`.
"""

from babel.messages import Catalog
from babel.messages.extract import extract_from_dir
from babel.messages.pofile import read_po, write_po

from hedgemeter.languages import FOLDER

METHODS = [("**.py", "python"), ("web/templates/respondent/*.html", "jinja2.ext:babel_extract")]
KEYWORDS = {"_": None, "ngettext": (1, 2), "plural_forms": (1, 2)}
HEADERS = ("Language", "Plural-Forms", "Content-Type")


def source_messages():
    found = Catalog()
    options = {pattern: {"silent": "false"} for pattern, _ in METHODS}
    for _, _, message, comments, _ in extract_from_dir(
        FOLDER.parent, METHODS, options, KEYWORDS, ["Translators:"], strip_comment_tags=True
    ):
        found.add(message, auto_comments=comments)
    return found


def read(path):
    with path.open("rb") as file:
        return read_po(file, locale=path.stem.replace("-", "_"), abort_invalid=True)


def write(path, catalogue):
    """With no dates or line numbers, so that a file changes only when its messages do."""
    headers = "".join(
        f'"{name}: {value}\\n"\n' for name, value in catalogue.mime_headers if name in HEADERS
    )
    with path.open("wb") as file:
        file.write(f'{catalogue.header_comment}\nmsgid ""\nmsgstr ""\n{headers}\n'.encode())
        write_po(file, catalogue, 100, no_location=True, omit_header=True, ignore_obsolete=True)


if __name__ == "__main__":
    for path in FOLDER.glob("*.po"):
        catalogue = read(path)
        catalogue.update(source_messages(), no_fuzzy_matching=True)
        write(path, catalogue)
