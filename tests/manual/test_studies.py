"""The examples on studies and webhooks, run as they are written."""

import os

import msgspec

from hedgemeter.schemas.studies import WebhookEvent
from tests.support.programs import require, run
from tests.support.receiver import Receiver
from tests.support.servers import KEY, replica
from tests.support.studies import WARY, deliver, open_study, take_part
from tests.test_manual import DEFAULT_URL, api_calls, blocks

WEBHOOKS = "docs/integrating/webhooks.md"


def test_studies(tmp_path):
    require("curl"), require("jq")
    examples = [api_calls("docs/integrating/api.md")[0], *api_calls("docs/using/studies.md")]
    with replica(tmp_path, "--demo") as server:
        script = "\n".join(examples).replace(DEFAULT_URL, server.url)
        printed = run("bash", "-euo", "pipefail", "-c", script, env=os.environ | {"KEY": KEY})
    for expected in (
        "/join/",
        "Simulated forager",
        '"switch": true',
        "/respond/",
        "Adopted the tailored rule.",
    ):
        assert expected in printed


def test_the_receiver_takes_each_event_once(make_client, dataset, capsys):
    msgspec.json.decode(*blocks(WEBHOOKS, "json"), type=WebhookEvent)
    exec(*blocks(WEBHOOKS, "python"), example := {})
    with Receiver().listening() as receiver:
        client = make_client(webhook_hosts=(receiver.host,))
        study = open_study(client, dataset, webhook_url=receiver.url)
        take_part(client, study, WARY)
        deliver(client)
    for _, headers, content in receiver.requests * 2:
        example["receive"](study["webhook_secret"], content, headers)
    assert capsys.readouterr().out == "session.ended wary\nrecommendation.changed wary\n"
