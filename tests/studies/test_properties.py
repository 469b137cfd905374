"""What holds for any panel, and for any order of joins, follow-ups and deletions."""

from contextlib import nullcontext
from random import Random
from unittest.mock import patch

import pytest

from hedgemeter.services.budget import Queue
from hedgemeter.services.studies import follow_ups
from hedgemeter.services.studies.upkeep import Rounds, finish_work
from tests.records.steps import interleave
from tests.support.api import body, upload
from tests.support.data import CLASSES, instances
from tests.support.studies import (
    adopt,
    answer_all,
    exported,
    follow_up,
    join,
    open_study,
    path_of,
    person,
    reread,
    service_of,
    take_part,
    work_in_background,
)

AT_ONCE = {"utility": "paper", "models": ["wary"]}
"""Options under which a member counts without a question."""


@pytest.mark.parametrize("seed", range(6))
def test_a_group_a_study_and_a_follow_up_with_the_same_answers_agree(client, seed):
    random, rows = Random(seed), instances(seed=seed, probabilities=seed % 3 == 0)
    dataset, copy = (upload(client, rows) for _ in range(2))
    options = {
        "utility": "paper" if seed % 3 == 2 else "flexible",
        "max_excess": random.choice([0.05, 0.1, 0.3]),
        "min_coverage": random.choice([0, 0.7]),
    }
    study = open_study(client, dataset, options=options)
    people = {}
    for name in range(random.randint(2, 4)):
        grave = {random.choice(CLASSES): random.choice([1, 5])}
        people[str(name)] = who = person(random.choice([0.03, 0.2, 0.8]), **grave)
        take_part(client, study, who, str(name))
    study, group = reread(client, study), body(client.get(f"/v1/datasets/{dataset['id']}/group"))
    assert study["recommendation"] == group["recommendation"]
    for ours, theirs in zip(study["members"], group["members"], strict=True):
        assert {field: ours[field] for field in theirs} == theirs
    judged = reread(client, study, "/recommendation", dataset_id=copy["id"])
    assert (judged["model"], judged["losing"]) == (study["model"], study["losing"])

    later = follow_up(client, study, copy)
    assert later["joined"] == study["counted"]
    if not later["counted"]:  # It has no advice until somebody has finished.
        first = body(client.get(f"/v1/sessions/{later['members'][0]['session_id']}"))
        answer_all(client, first, people[first["respondent"]])
        later = reread(client, later)
    assert later["model"] == study["model"]
    # A flexible follow-up samples the costs afresh. From seed to seed, one person's cost has a
    # standard deviation of about 4%, and this allows three of those of a difference.
    noise = 3 * 0.04 * 2**0.5 if options["utility"] == "flexible" else 1e-9
    assert later["recommendation"]["cost"] == pytest.approx(
        study["recommendation"]["cost"], rel=noise
    )


class Family:
    """Studies on a service, beside a model of who should be in each."""

    def __init__(self, client, rows, random):
        self.client, self.rows, self.random = client, rows, random
        first = open_study(client, upload(client, rows), options=AT_ONCE)
        self.studies, self.people = {first["id"]: first}, {first["id"]: set()}
        self.ancestors = {first["id"]: set()}
        self.deleted, self.joined = set(), 0

    def join(self, study):
        self.joined += 1
        name = f"person-{self.joined}-"
        body(self.client.post(path_of(study, "/sessions"), json={"respondent": name}), 201)
        self.people[study["id"]].add(name)

    def follow_up(self, study):
        if not reread(self.client, study)["counted"]:
            return
        dataset = upload(self.client, self.rows) if self.random.random() < 0.4 else None
        with patch.object(follow_ups, "ADMITTING_SECONDS", self.random.choice([0, 60])):
            later = follow_up(self.client, study, dataset)
        self.studies[later["id"]], self.people[later["id"]] = later, set(self.people[study["id"]])
        self.ancestors[later["id"]] = self.ancestors[study["id"]] | {study["id"]}

    def adopt(self, study):
        if reread(self.client, study)["counted"]:
            adopt(self.client, study)

    def delete_person(self, study):
        if members := reread(self.client, study)["members"]:
            member = self.random.choice(members)
            assert self.client.delete(f"/v1/sessions/{member['session_id']}").status_code == 204
            self.deleted.add(member["respondent"])
            for names in self.people.values():
                names.discard(member["respondent"])

    def delete_study(self, study):
        self._delete(path_of(study, "?"), {study["id"]})

    def delete_dataset(self, study):
        ids = {id for id, each in self.studies.items() if each["dataset_id"] == study["dataset_id"]}
        self._delete(f"/v1/datasets/{study['dataset_id']}?with_sessions=true&", ids)

    def _delete(self, path, ids):
        too = self.random.random() < 0.3
        assert self.client.delete(f"{path}with_follow_ups={too}").status_code == 204
        for id in [id for id in self.studies if id in ids or (too and self.ancestors[id] & ids)]:
            del self.studies[id], self.people[id]

    def assert_the_deleted_are_nowhere(self):
        said = str(exported(self.client))
        for study in self.studies.values():
            decisions = reread(self.client, study, "/decisions")["decisions"]
            parts = ["", "/history", *(f"/decisions/{each['id']}" for each in decisions)]
            said += str([reread(self.client, study, part) for part in parts])
        assert not [name for name in self.deleted if name in said]

    def assert_nobody_else_is_lost(self):
        work_in_background(self.client)
        found = sorted((row["study_id"], row["respondent"]) for row in exported(self.client))
        assert found == sorted((id, name) for id, names in self.people.items() for name in names)
        for id, study in self.studies.items():
            assert reread(self.client, study)["joined"] == len(self.people[id])


@pytest.mark.parametrize("seed", range(12))
def test_a_deleted_person_is_nowhere_and_nobody_else_is_lost(client, rows, tmp_path, seed):
    family = Family(client, rows[:60], random := Random(seed))
    acts = {"join": 5, "follow_up": 5, "adopt": 1, "delete_person": 2, "delete_study": 1.5}
    acts["delete_dataset"] = 0.5
    for act in ["join"] * 3 + ["follow_up"] + random.choices(list(acts), acts.values(), k=16):
        if not family.studies:
            break
        getattr(family, act)(random.choice(list(family.studies.values())))
        if act == "delete_person":
            family.assert_the_deleted_are_nowhere()
    family.assert_nobody_else_is_lost()
    family.assert_the_deleted_are_nowhere()
    on_disk = b"".join(file.read_bytes() for file in tmp_path.iterdir() if file.is_file())
    assert not [name for name in family.deleted if name.encode() in on_disk]


@pytest.mark.parametrize("rival", ["person", "study"])
def test_that_holds_when_a_deletion_races_a_follow_up(make_client, rows, monkeypatch, rival):
    # Replicas in one process would otherwise wait for each other's turn.
    monkeypatch.setattr(Queue, "turn", lambda *_: nullcontext())
    client, *replicas = (make_client() for _ in range(4))
    for seed in range(15):
        study = open_study(client, dataset := upload(client, rows[:60]), options=AT_ONCE)
        deleted, _ = (join(client, study) for _ in range(2))
        path = (
            f"/v1/sessions/{deleted['id']}"
            if rival == "person"
            else path_of(study, "?with_follow_ups=false")
        )
        replies = {}

        def open_one(replica, study=study, replies=replies):
            given = {"dataset_id": study["dataset_id"]}
            replies["opened"] = replica.post(path_of(study, "/follow-ups"), json=given).status_code

        def delete(replica, path=path):
            assert replica.delete(path).status_code == 204

        acts = open_one, delete, lambda replica: finish_work(Rounds(service_of(replica)))
        interleave(dict(zip(replicas, acts, strict=True)), Random(seed))
        work_in_background(client)
        names = [row["respondent"] for row in exported(client, dataset_id=dataset["id"])]
        if rival == "person":
            assert (replies["opened"], names) == (201, ["nurse 2"] * 2)
        else:
            assert names == ["nurse 1", "nurse 2"] * (replies["opened"] == 201), replies
        client.delete(f"/v1/datasets/{dataset['id']}?with_sessions=true")
