from hedgemeter.services.demo.study import load_demo
from tests.support.api import body
from tests.support.studies import open_study, person, reread, service_of, take_part

DEMO = {"id": "demo"}


def test_the_demo_has_a_real_trade_off_simulated_members_and_room_for_more(client):
    load_demo(service_of(client))
    study = reread(client, DEMO)
    assert all(each["simulated"] and each["counted"] for each in study["members"])
    assert (study["recommendation"]["model"], study["losing"]) == ("tailored", 1)
    assert set(reread(client, DEMO, "/rule")["classes"]) == {"edible", "poisonous"}
    assert "CC BY 4.0" in reread(client, DEMO, "/dataset")["name"]
    visitor = take_part(client, study, person(0.7))
    ours, theirs = (each["recommendation"]["per_thousand"]["winner"] for each in (study, visitor))
    assert theirs["mean_set_size"] < ours["mean_set_size"]
    assert [each["simulated"] for each in reread(client, DEMO)["members"]] == [True] * 3 + [False]


def test_the_demo_stays_as_it_was_left_and_is_listed_last(client):
    load_demo(service_of(client))
    client.delete(f"/v1/sessions/{reread(client, DEMO)['members'][0]['session_id']}")
    left = reread(client, DEMO)
    load_demo(service_of(client))
    assert reread(client, DEMO) == left
    own = open_study(client, {"id": "demo"})
    first = body(client.get("/v1/studies?limit=1"))
    second = body(client.get(f"/v1/studies?after={first['next']}"))
    assert [each["id"] for each in first["studies"] + second["studies"]] == [own["id"], "demo"]


def test_a_deleted_demo_comes_back_whole(client):
    load_demo(service_of(client))
    before = reread(client, DEMO)
    assert client.delete("/v1/studies/demo").status_code == 204
    load_demo(service_of(client))
    after = reread(client, DEMO)
    assert (after["joined"], after["recommendation"]) == (3, before["recommendation"])
    assert after["invite_url"] != before["invite_url"]
