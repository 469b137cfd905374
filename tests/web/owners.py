"""What the tests of the console share: files to choose, studies to look at, and ways to look."""

import csv
import io

from playwright.sync_api import expect

from tests.support.http import call, created, upload
from tests.support.studies import choice_of
from tests.web.helpers import scrolls_sideways, violations

PHONE = {"width": 390, "height": 800}
# An open page asks for changes every two seconds. In tests it asks four times as often.
POLL_SOONER = """{
    const wait = setTimeout;
    window.setTimeout = (then, ms) => wait(then, ms === 2000 ? 500 : ms);
}"""


def csv_file(header, rows, name="vehicles.csv"):
    text = io.StringIO()
    csv.writer(text).writerows([header, *rows])
    return {"name": name, "mimeType": "text/csv", "buffer": text.getvalue().encode()}


def as_csv(rows, name="vehicles.csv"):
    """`tests.support.data.instances` as a table."""
    cells = [
        [
            row["label"],
            *map("|".join, row["predictions"].values()),
            *row["display"]["fields"].values(),
        ]
        for row in rows
    ]
    return csv_file(["label", *rows[0]["predictions"], "length"], cells, name)


def choose_file(page, file):
    page.locator("#uploader input[type=file]").set_input_files(file)


def use_file(page, file):
    choose_file(page, file)
    click(page, "Use this file")


def click(place, name):
    place.get_by_role("button", name=name).click()


def confirm(page, name, *words):
    """Press a button, check that its question has these words, and agree."""
    click(page.locator("main"), name)
    dialog = page.get_by_role("dialog")
    for each in words:
        expect(dialog).to_contain_text(each)
    dialog.locator("[value=yes]").click()


def refusal_by(field):
    """The message that stands by a field."""
    return field.locator("xpath=ancestor::*[contains(@class, 'field')][1]").get_by_role("alert")


def look_over(page, themes=("light",)):
    """The page is accessible, and fits a phone."""
    size = page.viewport_size
    page.set_viewport_size(PHONE)
    for theme in themes:
        page.emulate_media(color_scheme=theme)
        assert violations(page) == []
    assert not scrolls_sideways(page)
    page.set_viewport_size(size)


def api(site, study, rest="", method="GET", **body):
    reply = call(site, f"/v1/studies/{study['id']}{rest}", method, json=body or None)
    assert reply.ok, reply.text
    return reply.content and reply.json()


def answer(site, session, who):
    given = {"question_id": session["question"]["id"], "choice": choice_of(who, session)}
    return call(site, f"/v1/sessions/{session['id']}/answers", "POST", json=given).json()


def take_part(site, study, name, who):
    session = api(site, study, "/sessions", "POST", respondent=name)
    while session["question"]:
        session = answer(site, session, who)
    return session


def study_of(site, rows, *people, options=(), **given):
    """A study in which simulated people have answered over HTTP."""
    given |= {"dataset_id": upload(site, rows)["id"], "options": dict(options, seed=1)}
    study = created(call(site, "/v1/studies", "POST", json=given))
    for name, who in people:
        take_part(site, study, name, who)
    return study


def visit(page, site, study, tab=""):
    page.goto(f"{site.url}/console/studies/{study['id']}{tab and '/'}{tab}")
