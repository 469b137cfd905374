"""A study's life through the client, with simulated people."""

import threading

import httpx
import lxml.html
import pytest

from hedgemeter import Client, errors
from hedgemeter.client import Unauthorized
from tests.client.conftest import URL, abstaining
from tests.support.servers import KEY
from tests.support.studies import ALWAYS_A, PRECISE, WARY

MARKUP = "<img src=x onerror=alert(1)>"


def test_waiting_ends_when_enough_people_count(study, answer):
    panel = threading.Thread(target=answer, args=(study, WARY, ALWAYS_A, WARY))
    panel.start()
    result = study.wait(respondents=2, timeout=120)
    panel.join()
    assert (result.model, result.counted) == ("wary", 2)
    assert [member.counted for member in study.members()] == [True, False, True]
    assert str(result).startswith("Deploy wary.")


def test_a_timeout_says_who_does_not_count(api, study, answer):
    answer(study, WARY)
    api.join_study(study.id, "nurse 2")
    with pytest.raises(TimeoutError, match=r"2 joined, 1 counted \(1 unfinished\)"):
        study.wait(respondents=2, timeout=0.2)


def test_waiting_outlasts_an_outage(study, answer, transport):
    answer(study, PRECISE)
    outages = iter([False, True, True, True])

    def flaky(request):
        return httpx.Response(502) if next(outages, False) else transport.handle_request(request)

    patient = Client(URL, KEY, transport=httpx.MockTransport(flaky))
    resumed = patient.resume(study.id)
    with pytest.raises(TimeoutError, match="502 Bad Gateway"):
        resumed.wait(timeout=0)
    assert resumed.wait(timeout=60).model == "precise"


def test_a_study_is_resumed_by_its_id_or_its_name(api, study, arrays):
    assert api.resume(study.id).invite_url == api.resume("Vehicles").invite_url == study.invite_url
    namesake = api.study(*arrays, name="Vehicles")
    with pytest.raises(errors.Conflict, match=f"2 studies.*{namesake.id}.*{study.id}"):
        api.resume("Vehicles")
    for unknown in ("Trains", "a/b", "é" * 200):
        with pytest.raises(errors.NotFound, match="id or the name"):
            api.resume(unknown)


def test_a_results_link_reads_and_does_no_more(study, answer, transport):
    answer(study, WARY)
    reader = Client(URL, study.results_url.partition("#")[2], transport=transport)
    shared = reader.resume(study.id)
    assert (shared.result().model, shared.invite_url) == ("wary", None)
    assert shared.misses().rows == study.misses().rows
    assert "wary" in shared._repr_html_()
    with pytest.raises(Unauthorized):
        shared.delete()


def test_misses_by_class(study, answer, arrays):
    labels, models = arrays
    assert len(study.misses().header) == 2 + len(models)
    answer(study, WARY)
    table = study.misses()
    assert table.header == ("Class", "Rows", "Missed by wary", "Missed by bold")
    missed = [y for y, given in zip(labels, models["wary"], strict=True) if y not in given]
    for label, count, by_winner, _ in table.rows:
        assert (count, by_winner) == (labels.count(label), missed.count(label))
    assert len(set(map(len, repr(table).splitlines()))) == 1


def test_a_check_advises_a_switch_only_for_a_real_gain(api, study, answer, arrays):
    labels, models = arrays
    with pytest.raises(errors.Conflict, match="Nobody counts"):
        study.check(labels, models)
    answer(study, WARY, WARY)
    better = study.check(labels, {"old": models["precise"], "new": models["wary"]}, incumbent="old")
    assert (better.switch, better.model) == (True, "new")
    lucky = [[label] if row == 0 else models["wary"][row] for row, label in enumerate(labels)]
    same = study.check(labels, {"old": models["wary"], "new": lucky}, incumbent="old")
    assert (same.switch, same.model) == (False, "old")
    assert [each.id for each in api.list_datasets()] == [study.dataset_id]


def test_what_is_refused_leaves_no_data_set(api, study, answer, arrays):
    answer(study, WARY)
    with pytest.raises(errors.InvalidInput, match="no candidate 'gone'"):
        study.check(*arrays, incumbent="gone")
    with pytest.raises(errors.InvalidInput) as caught:
        api.study(*arrays, options={"min_coverage": 2})
    assert caught.value.field == "options.min_coverage"
    assert [each.id for each in api.list_datasets()] == [study.dataset_id]


def test_models_that_differ_in_new_ways_get_a_follow_up(study, answer, arrays):
    labels, models = arrays
    answer(study, PRECISE)
    result = study.check(labels, {"precise": models["precise"], "new": abstaining(models)})
    assert result.follow_up_advised
    (member,) = study.follow_up(result, name="Empty sets").members()
    assert member.respondent == "simulated 1"
    assert member.respondent_url.startswith(URL)


def test_deleting_takes_the_uploads_that_checks_kept(api, study, answer, arrays):
    labels, models = arrays
    answer(study, WARY)
    study.check(
        labels, {"old": models["precise"], "new": models["wary"]}, incumbent="old", adopt=True
    )
    assert [each.model for each in study.decisions()] == ["new"]
    assert len(list(api.list_datasets())) == 2
    study.delete()
    assert not list(api.list_datasets())


def test_deleting_a_follow_up_spares_what_the_earlier_study_adopted(api, study, answer, arrays):
    labels, models = arrays
    answer(study, WARY)
    new = {"old": models["precise"], "new": models["wary"]}
    result = study.check(labels, new, incumbent="old", adopt=True)
    study.follow_up(result).delete()
    assert result.dataset_id in [each.id for each in api.list_datasets()]


def test_printed_advice_tells_no_answer_from_a_miss(study, answer):
    answer(study, WARY)
    advice = study.result()
    winner = advice.recommendation.per_thousand.winner
    winner.missed, winner.empty, winner.hedged = 130, 100, 40
    assert "misses 30, gives no answer on 100 and hedges on 40" in repr(advice)


def test_deleting_spares_a_data_set_that_is_in_use(api, study):
    other = api.resume(api.open_study(study.dataset_id).id)
    study.delete()
    assert [each.id for each in api.list_datasets()] == [other.dataset_id]
    other.delete()
    assert not [*api.list_datasets(), *api.list_studies()]


@pytest.mark.parametrize("with_follow_ups", [True, False])
def test_deleting_takes_the_argument_that_it_advises(api, study, answer, arrays, with_follow_ups):
    answer(study, WARY)
    later = api.open_follow_up(study.id, api.upload_dataset(*arrays).id)
    with pytest.raises(errors.Conflict, match="with_follow_ups"):
        study.delete()
    study.delete(with_follow_ups=with_follow_ups)
    left = [each.id for each in [*api.list_studies(), *api.list_datasets()]]
    assert left == ([] if with_follow_ups else [later.id, later.dataset_id])


def test_the_services_warnings_are_logged(api, arrays, caplog):
    labels, models = arrays
    api.study(labels, models | {"silent": [[]] * len(labels)})
    assert any("silent" in message for message in caplog.messages)


def test_names_stay_text_in_a_notebook(api, arrays, answer):
    def renamed(names):
        return [MARKUP if name == "van" else name for name in names]

    labels, models = arrays
    sets = {f"{MARKUP}{name}": list(map(renamed, each)) for name, each in models.items()}
    study = api.study(renamed(labels), sets, name=MARKUP)
    study.left_out = {MARKUP: MARKUP}
    answer(study, WARY)
    for shown in (study, study.result(), study.misses()):
        page = lxml.html.fromstring(shown._repr_html_())
        assert MARKUP in page.text_content()
        assert not page.xpath("//img")
    links = lxml.html.fromstring(study._repr_html_()).xpath("//a/@href")
    assert links == [study.invite_url, study.results_url]
