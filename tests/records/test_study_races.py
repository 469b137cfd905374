"""What holds for a data set and its sessions holds for a study and its members."""

from functools import partial
from itertools import count
from random import Random

from hedgemeter.store.collections import SESSIONS
from tests.records.brief_studies import join, open_study
from tests.records.steps import (
    RACES,
    census,
    dies,
    interleave,
    sweep_by,
    when_all_so_far_is_old,
)
from tests.support.api import answer, body


def assert_nothing_is_left(client, store, dataset_id):
    client.delete(f"/v1/datasets/{dataset_id}?with_sessions=true")
    sweep_by(client)
    assert not census(store)


class StudyRace:
    """What the replicas do to one data set and its studies, and what they were told."""

    def __init__(self, client, dataset_id, random):
        self.dataset_id = dataset_id
        self.idle = body(open_study(client, dataset_id), 201)["id"]
        self.later = when_all_so_far_is_old()
        self.deletes_the_study = random.random() < 0.5
        self.acknowledged = {}

    def open(self, client):
        reply = open_study(client, self.dataset_id)
        assert reply.status_code in (201, 422), reply.text
        if reply.status_code == 201:
            self.acknowledged[reply.json["id"]] = {}
            self._take_part(client, reply.json["id"])

    def join(self, client):
        self._take_part(client, self.idle)

    def delete(self, client):
        if self.deletes_the_study:
            assert client.delete(f"/v1/studies/{self.idle}").status_code in (204, 404)
        assert client.delete(f"/v1/datasets/{self.dataset_id}").status_code in (204, 404, 409)

    def sweep(self, client):
        sweep_by(client, self.later)
        body(client.get("/v1/studies"))

    def audit(self, client, store):
        if self.deletes_the_study:
            self.acknowledged.pop(self.idle, None)
        for id, members in self.acknowledged.items():
            study = body(client.get(f"/v1/studies/{id}"))
            assert {each["session_id"]: each["answered"] for each in study["members"]} == members
        sessions = {id for members in self.acknowledged.values() for id in members}
        assert set(store.ids(SESSIONS)) == sessions

    def _take_part(self, client, study_id):
        joined = join(client, study_id)
        assert joined.status_code in (201, 404, 422), joined.text
        if joined.status_code == 201:
            answered = answer(client, joined.json, "a")
            assert answered.status_code in (200, 404), answered.text
            members = self.acknowledged.setdefault(study_id, {})
            members[joined.json["id"]] = int(answered.status_code == 200)


def test_races_lose_no_study_or_member_and_leave_nothing(client, store, make_replica, new_dataset):
    replicas = [make_replica() for _ in range(4)]
    for seed in range(RACES):
        random = Random(seed)
        each = StudyRace(client, new_dataset(), random)
        acts = (each.open, each.join, each.delete, each.sweep)
        interleave(dict(zip(replicas, acts, strict=True)), random)
        each.audit(client, store)
        assert_nothing_is_left(client, store, each.dataset_id)


def test_what_a_dead_deletion_leaves_of_a_study_is_usable(client, store, make_replica, new_dataset):
    victim = make_replica()
    for steps in count():
        id = new_dataset()
        session = body(join(client, body(open_study(client, id), 201)["id"]), 201)
        deleting = partial(victim.delete, f"/v1/datasets/{id}?with_sessions=true")
        died = dies(victim, deleting, after=steps)
        if store.revision(SESSIONS, session["id"]):
            assert body(answer(client, session, "a"))["answered"] == 1
        for study in body(client.get("/v1/studies"))["studies"]:
            assert body(client.get(f"/v1/studies/{study['id']}"))["finished"] == 1
        assert_nothing_is_left(client, store, id)
        if not died:
            break
