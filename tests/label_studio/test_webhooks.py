"""A webhook is only a nudge, whether it is lost, repeated or forged."""

import subprocess
from concurrent.futures import ThreadPoolExecutor

from tests.label_studio.server import result
from tests.label_studio.study import deliver
from tests.support.api import body, start
from tests.support.programs import run, wait_until
from tests.support.servers import COMMAND, replica


def test_polling_makes_up_for_a_dropped_webhook(study, hedgemeter):
    study.drop_webhooks()
    study.answer("a")
    assert study.choices() == []
    assert study.owner.next_task(study.project) is None

    run(COMMAND, "label-studio", "poll", "--once", env=hedgemeter.environment)
    study.assert_in_step(["a"])


def test_a_repeated_webhook_changes_nothing(study):
    study.answer("b")
    before = study.session(), study.tasks()
    assert [deliver(study.webhook()) for _ in range(3)] == [204] * 3
    assert (study.session(), study.tasks()) == before
    study.assert_in_step(["b"])


def test_a_forged_webhook_changes_nothing(study):
    webhook, (task,) = study.webhook(), study.tasks()
    forged = {"action": "ANNOTATION_CREATED", "task": task, "annotation": result("a")}
    (header,) = webhook["headers"]
    assert deliver(webhook, json=forged, headers={}) == 401
    assert deliver(webhook, json=forged, headers={header: "a guess"}) == 401
    # Any user of Label Studio can read the secret, so it must be worth nothing.
    assert deliver(webhook, json=forged) == 204
    study.assert_in_step([])


def test_two_replicas_at_once_leave_one_answer_and_one_task(study, settings):
    webhook = study.drop_webhooks()
    with replica(settings["data_dir"], **settings) as second, ThreadPoolExecutor(4) as pool:
        urls = [webhook["url"], webhook["url"].replace(study.hedgemeter.url, second.url)] * 2

        def nudge(url):
            # Label Studio's SQLite may refuse one of several writers. That is an outage like any.
            wait_until(lambda: deliver(webhook, url=url) == 204, timeout=120)

        choices = []
        for _ in range(3):
            choices.append(study.right_choice(1.9))
            study.answer(choices[-1])
            list(pool.map(nudge, urls))
            study.assert_in_step(choices)


def test_an_outage_is_a_503_and_loses_nothing(study, studio):
    webhook = study.drop_webhooks()
    study.answer("a")
    with studio.frozen():
        assert deliver(webhook) == 503
        assert study.choices() == []
    assert deliver(webhook) == 204
    study.assert_in_step(["a"])


def test_a_session_runs_on_polling_alone_when_its_webhook_is_refused(
    make_client, settings, hedgemeter, studio
):
    # Label Studio takes no host name without a dot, such as that of a Kubernetes service.
    client = make_client(**settings, public_url="http://hedgemeter:8000")
    path = f"/v1/sessions/{start(client, builder='scenario', max_questions=2)['id']}"
    opened = body(client.post(f"{path}/integrations/label-studio"))
    assert opened["webhook"] is False

    command = [COMMAND, "label-studio", "poll", "--every=0.5"]
    with subprocess.Popen(command, env=hedgemeter.environment) as poller:
        try:
            for _ in range(2):
                task = wait_until(lambda: studio.owner.next_task(opened["project_id"]), 180)
                studio.owner.annotate(task, "a")
            wait_until(lambda: body(client.get(path))["status"] == "out_of_questions", 180)
        finally:
            poller.kill()
