"""A session with a project, as the operator sees the two."""

import requests

from benchmarks.respondents import flawless_choice
from tests.support import http


class Study:
    def __init__(self, hedgemeter, studio, rows=None, **options):
        self.hedgemeter = hedgemeter
        self.owner = studio.owner
        dataset_id = http.upload(hedgemeter, rows)["id"] if rows else "demo"
        options = {"dataset_id": dataset_id, "seed": 7} | options
        self.id = http.start(hedgemeter, **options)["id"]
        self.path = f"/v1/sessions/{self.id}"
        self.project_path = f"{self.path}/integrations/label-studio"
        self.open()

    def call(self, method, path, **arguments):
        return http.call(self.hedgemeter, path, method, **arguments)

    def open(self):
        response = self.call("POST", self.project_path)
        assert response.status_code == 200, response.text
        self.opened = response.json()
        self.project = self.opened["project_id"]
        return self.opened

    def session(self):
        return self.call("GET", self.path).json()

    def choices(self):
        answers = self.call("GET", f"{self.path}/answers").json()["answers"]
        return [answer["choice"] for answer in answers]

    def right_choice(self, theta):
        return flawless_choice(self.session()["question"], theta)

    def tasks(self):
        return self.owner.tasks(self.project)

    def answer(self, choice):
        """Answer the task that Label Studio offers, and return the annotation."""
        return self.owner.annotate(self.owner.next_task(self.project), choice)

    def assert_in_step(self, choices):
        """The session has these answers, and only its open question, or its end, waits."""
        assert self.choices() == choices
        question = self.session()["question"]
        waiting = [task["data"]["question_id"] for task in self.tasks() if not task["annotations"]]
        assert len(waiting) == 1
        assert waiting[0] == question["id"] if question else waiting[0].startswith("end-")

    def webhook(self):
        (webhook,) = self.owner.call("GET", f"webhooks/?project={self.project}")
        return webhook

    def drop_webhooks(self):
        webhook = self.webhook()
        self.owner.call("PATCH", f"webhooks/{webhook['id']}/", webhook | {"is_active": False})
        return webhook


def deliver(webhook, **overrides):
    """Call a webhook as Label Studio does, and return the status."""
    arguments = {"url": webhook["url"], "headers": webhook["headers"], "json": {}} | overrides
    return requests.post(**arguments, timeout=90).status_code
