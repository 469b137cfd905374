from functools import partial
from random import Random

import pytest

from tests.records.steps import interleave
from tests.support.api import body, problem, upload
from tests.support.stores import race
from tests.support.studies import bearer, join, open_study, path_of, reread, try_to_join


def change(client, study, **given):
    return body(client.patch(path_of(study, "/invitation"), json=given))


def welcome(client, study):
    return client.get(path_of(study, "/invitation"), headers=bearer(study["invite_url"]))


def test_an_invited_person_gets_a_link_of_their_own_and_stays_blind(client, study):
    told = body(welcome(client, study))
    assert (told["name"], told["instructions"]) == ("Vehicles", "Think of your own work.")
    response = try_to_join(client, study, "  nurse 1 ")
    session = body(response, 201)
    assert not {"options", "recommendation", "interval"} & set(session)
    assert "wary" not in response.text
    own = client.get(f"/v1/sessions/{session['id']}", headers=bearer(session["respondent_url"]))
    assert body(own)["question"] == session["question"]
    assert reread(client, study)["members"][0]["respondent"] == "nurse 1"


@pytest.mark.parametrize("name", [None, "", " \n", "x" * 201, 7])
def test_an_invited_person_must_give_a_name(client, study, name):
    assert problem(try_to_join(client, study, name), 422)["field"] == "respondent"


def test_an_invitation_admits_its_number_and_a_deleted_member_frees_a_place(client, dataset):
    study = open_study(client, dataset, invitation_limit=1)
    first = join(client, study)
    assert "full" in problem(try_to_join(client, study, "nurse 2"), 409)["detail"]
    assert body(welcome(client, study))["status"] == "full"
    assert client.post(path_of(study, "/sessions"), json={}).status_code == 201, "a key may add"
    client.delete(f"/v1/sessions/{first['id']}")
    join(client, study)
    assert change(client, study, limit=2)["invitation"] == {
        "status": "open",
        "limit": 2,
        "admitted": 1,
    }


def test_an_invitation_can_be_closed_and_opened_again(client, study):
    assert change(client, study, open=False)["invite_url"] == study["invite_url"]
    assert "closed" in problem(try_to_join(client, study), 409)["detail"]
    assert body(welcome(client, study))["status"] == "closed"
    change(client, study, open=True)
    join(client, study)


def test_a_replaced_invitation_opens_nothing_and_its_members_stay(client, dataset):
    old = open_study(client, dataset, invitation_limit=1)
    join(client, old)
    new = body(client.post(path_of(old, "/invitation")))
    for response in (try_to_join(client, old), welcome(client, old)):
        assert "replaced" in problem(response, 401)["detail"]
    join(client, new)
    assert reread(client, new)["joined"] == 2


def test_a_repeated_join_gives_the_same_session_even_once_full(client, dataset):
    study = open_study(client, dataset, invitation_limit=1)
    again = partial(try_to_join, client, study, **{"Idempotency-Key": "mine"})
    first = body(again(), 201)
    assert body(again(), 201) == first
    assert reread(client, study)["joined"] == 1


@pytest.mark.parametrize("store", ["sqlite", "redis"])
def test_the_limit_holds_when_people_race_on_several_replicas(request, make_client, rows, store):
    settings = {"redis_url": request.getfixturevalue("redis").url} if store == "redis" else {}
    replicas = [make_client(**settings) for _ in range(12)]
    dataset = upload(replicas[0], rows)
    study = open_study(replicas[0], dataset, invitation_limit=5, options={"utility": "paper"})
    replies = race(*(partial(try_to_join, each, study, str(id(each))) for each in replicas))
    assert sorted(reply.status_code for reply in replies) == [201] * 5 + [409] * 7
    admitted = sorted(reply.json["id"] for reply in replies if reply.status_code == 201)
    assert [each["session_id"] for each in reread(replicas[0], study)["members"]] == admitted
    stored = body(replicas[0].get(f"/v1/sessions?dataset_id={dataset['id']}"))["sessions"]
    assert [each["id"] for each in stored] == admitted


def test_a_closed_invitation_stays_closed_when_it_is_replaced(client, study):
    change(client, study, open=False)
    new = body(client.post(path_of(study, "/invitation")))
    assert new["invite_url"] != study["invite_url"]
    assert "closed" in problem(try_to_join(client, new), 409)["detail"]


def test_a_taken_name_opens_nobodys_session_and_the_owner_has_the_link(client, study):
    first = join(client, study, "Nurse Zoë")
    join(client, study, "another")
    refused = try_to_join(client, study, " nurse  ZOE\u0308")
    assert problem(refused, 409)["field"] == "respondent"
    assert first["id"] not in refused.text
    (found,) = reread(client, study, "/members", name="zoë")["members"]
    assert found["respondent_url"] == first["respondent_url"]
    client.delete(f"/v1/sessions/{first['id']}")
    join(client, study, "Nurse Zoë")


def test_of_two_who_join_at_once_under_one_name_one_gets_it(make_client, client, dataset):
    replicas = [make_client() for _ in range(2)]
    for seed in range(10):
        study, statuses = open_study(client, dataset, options={"utility": "paper"}), []

        def act(replica, study=study, statuses=statuses):
            statuses.append(try_to_join(replica, study).status_code)

        interleave(dict.fromkeys(replicas, act), Random(seed))
        assert sorted(statuses) == [201, 409]


def test_a_key_that_lost_the_last_place_can_be_sent_again(make_client, client, dataset):
    replicas = [make_client() for _ in range(2)]
    for seed in range(10):
        study = open_study(client, dataset, invitation_limit=1, options={"utility": "paper"})
        statuses = {}

        def act(replica, study=study, statuses=statuses):
            name = f"nurse {replicas.index(replica)}"
            statuses[replica] = try_to_join(
                replica, study, name, **{"Idempotency-Key": name}
            ).status_code

        interleave(dict.fromkeys(replicas, act), Random(seed))
        assert sorted(statuses.values()) == [201, 409]
        change(client, study, limit=2)
        for replica in replicas:
            act(replica)
        assert (list(statuses.values()), reread(client, study)["joined"]) == ([201, 201], 2)


def test_the_welcome_says_what_to_expect(client, dataset):
    told = body(welcome(client, open_study(client, dataset, options={"language": "fr"})))
    low, high = told["question_range"]
    assert (told["language"], told["has_questions"]) == ("fr", True)
    assert 0 < low <= told["expected_questions"] <= high
    alone = open_study(client, dataset, options={"models": ["wary"]})
    assert not body(welcome(client, alone))["has_questions"]


def test_the_results_link_can_be_revoked_and_made_anew(client, study):
    def status(of):
        return client.get(path_of(study), headers=bearer(of["results_url"])).status_code

    assert status(study) == 200
    assert client.delete(path_of(study, "/results-link")).status_code == 204
    assert (status(study), reread(client, study)["results_url"]) == (401, None)
    assert status({"results_url": "#"}) == 401
    assert status(body(client.post(path_of(study, "/results-link")))) == 200
    assert status(study) == 401
