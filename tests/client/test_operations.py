"""Every operation that a program would call has a method of its name, which calls it."""

import httpx
import numpy as np
import pandas as pd
import pytest

from hedgemeter import Client, best_sets
from hedgemeter.client import connection
from hedgemeter.errors import Conflict
from tests.client.conftest import URL
from tests.client.test_arrays import sample
from tests.support.servers import KEY
from tests.support.studies import WARY

COSTS = {"miss": {"van": 5}, "sizes": [{"size": 2, "handling": 0.2}]}


class Spy:
    """A client that notes, for each of its methods, the route that the last request reached."""

    def __init__(self, application, transport):
        self.reached = {}
        routes = application.url_map.bind("")

        def handle(request):
            endpoint, _ = routes.match(request.url.path, request.method)
            self.reached[self._calling] = endpoint.rpartition(".")[2]
            return transport.handle_request(request)

        self._client = Client(URL, KEY, transport=httpx.MockTransport(handle))

    def __getattr__(self, name):
        self._calling = name
        return getattr(self._client, name)


def test_every_operation(client, transport, arrays, answer):
    api = Spy(client.application, transport)
    dataset = use_datasets(api, arrays)
    use_sessions(api, dataset)
    use_studies(api, dataset, answer)
    use_rules(api, answer)
    api.delete_dataset(dataset.id, with_sessions=True)
    assert not list(api.list_datasets())

    # What lies outside /v1 is for browsers, load balancers and annotation tools.
    described = [
        operation["operationId"]
        for path, methods in client.get("/openapi.json").json["paths"].items()
        for method, operation in methods.items()
        if path.startswith("/v1/") and method != "parameters"
    ]
    assert api.reached == {name: name for name in described}


def use_datasets(api, arrays):
    dataset = api.upload_dataset(*arrays, name="Vehicles")
    assert api.preview_upload(*arrays).classes == dataset.classes
    assert api.get_dataset(dataset.id) == dataset
    assert list(api.describe_classes(dataset.id, ["bold"]).classes["van"].models) == ["bold"]
    assert api.rank_models(dataset.id, 1, 1.1).recommendation.model == "precise"
    floors = {"min_class_coverage": {"van": 0.8}, "models": ["precise", "wary"]}
    assert api.rank_models(dataset.id, 1, 1.1, **floors).recommendation.model == "wary"
    ranking = api.rank_models_by_costs(dataset.id, COSTS)
    scores = api.score_predictions(*arrays, costs=COSTS)
    assert scores.models["bold"].cost == pytest.approx(ranking.models["bold"].cost)
    assert api.score_predictions(*arrays, theta=1.6).theta == 1.6
    chances, classes = np.array([[0.55, 0.45], [0.02, 0.98]]), np.array([7, 9])
    assert api.predict_sets(chances, classes, theta=2.5) == [[7, 9], [9]]
    assert best_sets(chances, 2.5).sum() == 3
    frame, dear = pd.DataFrame(chances), {"miss": {7: 90}, "sizes": COSTS["sizes"]}
    assert 7 in api.predict_sets(frame, classes, costs=dear)[1]
    assert api.preview_dataset(dataset.id, seed=1).instances
    return dataset


def use_sessions(api, dataset):
    session = api.start_session(dataset.id, respondent="nurse 1", utility="paper", interval=[1, 2])
    question = api.get_question(session.id)
    assert question == session.question
    assert question.trade.sentence in api.get_question_text(session.id)
    assert "<style" not in api.get_question_html(session.id, style=False)
    assert api.answer_question(session.id, question.id, "a").answered == 1
    assert [each.choice for each in api.list_answers(session.id)] == ["a"]
    assert sum(api.get_posterior(session.id).probabilities) == pytest.approx(1)
    assert [row.respondent for row in api.export_sessions(dataset_id=dataset.id)] == ["nurse 1"]
    assert [row.choice for row in api.export_answers(session_id=session.id)] == ["a"]
    assert [member.session_id for member in api.summarise_group(dataset.id).members] == [session.id]
    assert "nurse 1" in api.get_session_report(session.id)
    assert "Vehicles" in api.get_dataset_report(dataset.id, min_coverage=0.5)
    assert api.undo_answer(session.id, question.id).answered == 0
    assert api.get_session(session.id).options.interval.gamma == 2
    for name in ("open_project", "delete_project"):
        with pytest.raises(Conflict, match="LABEL_STUDIO"):
            getattr(api, name)(session.id)
    api.delete_session(session.id)
    assert not list(api.list_sessions(dataset.id))


def use_studies(api, dataset, answer):
    study = api.open_study(dataset.id, name="Vans", options={"seed": 1})
    assert api.change_study(study.id, instructions="Mind the vans.").name == "Vans"
    assert api.get_invitation(study.id).instructions == "Mind the vans."
    assert api.preview_study(study.id).instances
    answer(study, WARY)
    late = api.join_study(study.id, "nurse 2")
    assert api.change_member(study.id, late.id, left_out=True).not_counted_because == "left_out"
    assert [each.session_id for each in api.list_members(study.id, "not_counted")] == [late.id]
    assert (api.get_study(study.id).joined, api.get_study_summary(study.id).counted) == (2, 1)
    advice = api.get_study_recommendation(study.id, dataset_id=dataset.id, incumbent="precise")
    assert api.rank_study_models(study.id, advice.costs).recommendation.model == advice.model
    assert api.get_study_dataset(study.id) == dataset
    assert set(api.describe_study_classes(study.id).classes) == set(dataset.classes)
    assert "Vans" in api.get_study_report(study.id)
    assert api.change_invitation(study.id, open=False).invitation.status == "closed"
    assert api.replace_invitation(study.id).invite_url != study.invite_url
    assert api.replace_results_link(study.id).results_url != study.results_url
    api.revoke_results_link(study.id)
    assert api.rotate_webhook_secret(study.id).id == study.id
    assert api.get_deliveries(study.id).pending == 0
    assert api.open_follow_up(study.id, dataset.id).follows == study.id
    api.delete_study(study.id, with_follow_ups=True)
    assert not list(api.list_studies())


def use_rules(api, answer):
    labels, chances, _ = sample()
    dataset = api.upload_dataset(labels, probabilities=chances)
    rule = api.tailor_rule(dataset.id, COSTS, max_set_size=2)
    assert api.predict_sets(chances, rule=rule) == rule.predict_sets(chances)
    study = api.open_study(dataset.id, options={"seed": 1})
    (session,) = answer(study, WARY)
    assert api.get_session_rule(session["id"]).classes == rule.classes
    before = api.get_session(session["id"]).costs.miss.get("van", 1)
    assert api.correct_rate(session["id"], 500, label="van").costs.miss["van"] > before
    late = api.join_study(study.id)
    assert api.state_concerns(late.id, grave=["van"]).question.id != late.question.id
    decision = api.adopt_decision(study.id, note="For May.")
    assert "For May." in api.get_decision_report(study.id, decision.id)
    assert api.get_decision(study.id, decision.id) == decision
    assert [each.id for each in api.list_decisions(study.id)] == [decision.id]
    adopted = api.get_decision_rule(study.id, decision.id)
    assert adopted.to_dict() == api.get_study_rule(study.id).to_dict()
    assert [each.kind for each in api.get_history(study.id)] == ["adopted", "opened"]
    api.delete_dataset(dataset.id, with_sessions=True)


def test_a_list_goes_through_every_page(api, monkeypatch):
    monkeypatch.setattr(connection, "PAGE_SIZE", 2)
    ids = [api.start_session(builder="scenario").id for _ in range(5)]
    assert [session.id for session in api.list_sessions()] == ids
