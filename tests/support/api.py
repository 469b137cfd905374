"""Short ways to do the usual things through the API, in process."""

from benchmarks.respondents import flawless_choice
from tests.support.data import ndjson


def body(response, status=200):
    assert response.status_code == status, response.text
    return response.json


def problem(response, status):
    assert response.mimetype == "application/problem+json"
    assert body(response, status)["status"] == status
    return response.json


def upload(client, rows, **query):
    response = client.post(
        "/v1/datasets", data=ndjson(rows), content_type="application/x-ndjson", query_string=query
    )
    return body(response, 201)


def start(client, **options):
    return body(client.post("/v1/sessions", json=options), 201)


def answer(client, session, choice, **arguments):
    """The response to an answer to the session's open question."""
    given = {"question_id": session["question"]["id"], "choice": choice}
    return client.post(f"/v1/sessions/{session['id']}/answers", json=given, **arguments)


def finish(client, session, theta):
    """Answer as a simulated flawless respondent until the session ends."""
    while session["question"]:
        session = body(answer(client, session, flawless_choice(session["question"], theta)))
    return session


def as_respondent(session):
    """The headers that the respondent's page sends."""
    return {"Authorization": f"Bearer {session['respondent_url'].partition('#')[2]}"}
