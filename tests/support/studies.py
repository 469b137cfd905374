"""Short ways to run a study through the API, in process, with simulated people."""

from itertools import count
from random import Random

from benchmarks.people import Clicker, Person
from hedgemeter.api.context import EXTENSION
from hedgemeter.integrations.webhooks import deliver_due
from hedgemeter.services.studies.upkeep import Rounds, finish_work
from tests.support.api import answer, body


def person(hedge, **misses):
    """A flawless person who pays `hedge` for each class after the first, and 1 for most misses."""

    def cost(label, shown):
        return hedge * max(len(shown) - 1, 0) + (label not in shown) * misses.get(label, 1)

    return Person(cost, misjudgement=0, slips=0)


# On `tests.support.data.instances`, these want the models that they are named for.
PRECISE, WARY = person(0.8), person(0.03)
ALWAYS_A = Clicker("a")


def service_of(client):
    return client.application.extensions[EXTENSION]


def bearer(link):
    return {"Authorization": f"Bearer {link.partition('#')[2]}"}


def path_of(study, rest=""):
    return f"/v1/studies/{study['id']}{rest}"


def open_study(client, dataset, **given):
    """Every member gets the same seed, so that a test goes the same way each time."""
    given["options"] = {"seed": 1} | given.get("options", {})
    return body(client.post("/v1/studies", json={"dataset_id": dataset["id"]} | given), 201)


def reread(client, study, rest="", **query):
    return body(client.get(path_of(study, rest), query_string=query))


def try_to_join(client, study, name="nurse 1", **headers):
    headers |= bearer(study["invite_url"])
    return client.post(path_of(study, "/sessions"), json={"respondent": name}, headers=headers)


def join(client, study, name=None):
    """Join by the invitation, by default as the first of "nurse 1", "nurse 2"... that is free."""
    replies = (try_to_join(client, study, name or f"nurse {number}") for number in count(1))
    return body(next(r for r in replies if name or r.json.get("field") != "respondent"), 201)


def choice_of(who, session):
    rows = session["question"]["instances"]
    return who.choose(*([row[key] for row in rows] for key in ("label", "a", "b")), Random(0))


def answer_all(client, session, who):
    while session["question"]:
        session = body(answer(client, session, choice_of(who, session)))
    return session


def take_part(client, study, who, name=None):
    """Join and answer to the end. Returns the ended session."""
    return answer_all(client, join(client, study, name), who)


def undo(client, session):
    last = session["last_answer"]["question_id"]
    return body(client.delete(f"/v1/sessions/{session['id']}/answers/{last}"))


def follow_up(client, study, dataset=None, **given):
    given["dataset_id"] = dataset["id"] if dataset else study["dataset_id"]
    return body(client.post(path_of(study, "/follow-ups"), json=given), 201)


def adopt(client, study, **given):
    return body(client.post(path_of(study, "/decisions"), json=given), 201)


def exported(client, **query):
    """The rows of the export of sessions."""
    return body(client.get("/v1/export/sessions", query_string=query, buffered=True))["sessions"]


def deliver(client):
    """One pass of the background job that posts events."""
    deliver_due(Rounds(service_of(client)))


def work_in_background(client):
    """One pass of each background job on studies."""
    finish_work(Rounds(service_of(client)))
    deliver(client)
