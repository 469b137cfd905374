"""A study of 1,000 people beside one of 10."""

from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime
from itertools import cycle, islice
from random import Random

from benchmarks.people import KINDS, Field, Person
from benchmarks.service.figures import milliseconds, ratio
from benchmarks.service.harness import STORES, deployment
from benchmarks.service.inputs import Shape
from benchmarks.tables import table
from hedgemeter.services.ids import new_id
from hedgemeter.services.service import Service
from hedgemeter.store.collections import SESSIONS
from hedgemeter.store.formats.sessions import EVENTS
from hedgemeter.store.formats.studies import Change, Membership

SMALL, LARGE = 10, 1000
PEOPLE = ("Paper", "Effort", "Referral", "Critical", "Graded")
ROUNDS, SLOW_ROUNDS = 40, 3
READS = {
    "Open it": "/v1/studies/{study}",
    "Poll its summary": "/v1/studies/{study}/summary",
    "Its recommendation": "/v1/studies/{study}/recommendation",
    "Its rule": "/v1/studies/{study}/rule",
    "Judge new models again": "/v1/studies/{study}/recommendation?dataset_id={new}",
}


def sizes():
    """Milliseconds over HTTP, with a tailored rule among the candidates."""
    rows = []
    for store in STORES:
        with deployment(store) as deployed:
            client = deployed.add_replica()
            shapes = (Shape(count, models=12, probabilities=True) for count in (5000, 6000))
            dataset, new = (client.send_file(*shape.file()) for shape in shapes)
            times = _times(deployed, client, _studies(deployed, client, dataset), new)
        for call, (small, large) in times.items():
            cells = {f"{SMALL} people": small, f"{LARGE:,} people": large}
            cells = {name: milliseconds(seconds) for name, seconds in cells.items()}
            rows.append({"Store": store, "Call": call} | cells | {"Ratio": ratio(large, small)})
    return table(rows)


def _studies(deployed, client, dataset):
    """A study in which a few people answer, and two of their copies, each with a member's id."""
    given = {"dataset_id": dataset["id"], "options": {"seed": 0}}
    first, *ids = (client.call("POST", "/v1/studies", given)["id"] for _ in range(3))
    originals = [_take_part(client, first, dataset, kind)["id"] for kind in PEOPLE]
    with closing(Service(deployed.settings)) as service:
        return [first] + [
            (id, _fill(service, id, first, islice(cycle(originals), count)))
            for id, count in zip(ids, (SMALL, LARGE), strict=True)
        ]


def _fill(service, id, source_id, originals):
    source, places = service.studies.get(source_id), []
    for original in originals:
        started, *entries = service.store.get(SESSIONS, original)
        started = EVENTS.decode(started)
        started = replace(started, options=replace(started.options, study_id=id))
        copy = new_id(now := datetime.now(UTC))
        service.store.put(SESSIONS, copy, [EVENTS.encode(started), *entries], source.dataset_id)
        places.append(Membership(copy, copy, now, simulated=True))
    service.studies.change(id, lambda _: Change(now, members=tuple(places)))
    return copy


def _take_part(client, study_id, dataset, kind):
    random = Random(0)
    person = Person(KINDS[kind](Field(dataset["classes"]), random), slips=0)
    session = client.call("POST", f"/v1/studies/{study_id}/sessions", {"respondent": kind})
    while question := session["question"]:
        shown = ([row[key] for row in question["instances"]] for key in ("label", "a", "b"))
        given = {"question_id": question["id"], "choice": person.choose(*shown, random)}
        session = client.call("POST", f"/v1/sessions/{session['id']}/answers", given)
    return session


def _times(deployed, client, studies, new):
    """The seconds of each call on each study. They take turns, to meet the same load."""
    times, (spare, *studies) = {}, studies

    def note(name, number):
        times.setdefault(name, ([], []))[number].append(client.seconds)

    for name, path in READS.items():
        for _ in range(ROUNDS):
            for number, (id, _) in enumerate(studies):
                client.times("GET", path.format(study=id, new=new["id"]), repeats=1)
                note(name, number)
    for _ in range(SLOW_ROUNDS):
        for number, (id, session_id) in enumerate(studies):
            _end_again(client, session_id)
            note("A member's last answer", number)
            assert client.call("GET", f"/v1/studies/{id}")["counted"] == (SMALL, LARGE)[number]
            note("Open it just after that, which decides anew", number)
    for _ in range(SLOW_ROUNDS):
        client = deployed.add_replica()
        client.call("GET", READS["Its rule"].format(study=spare))
        for number, (id, _) in enumerate(studies):
            client.call("GET", f"/v1/studies/{id}")
            note("Open it on a worker that has never read it", number)
    return times


def _end_again(client, session_id):
    path = f"/v1/sessions/{session_id}"
    last = client.call("GET", path)["last_answer"]
    session = client.call("DELETE", f"{path}/answers/{last['question_id']}")
    client.call("POST", f"{path}/answers", last | {"question_id": session["question"]["id"]})
