"""A real Label Studio on loopback, and people who use it."""

import os
import re
import secrets
import signal
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest
import requests

from tests.support.programs import free_port, wait_until

PROGRAM = Path(__file__).parents[2] / ".tools/bin/label-studio"
OWNER, PASSWORD = "owner@example.com", "a-password-for-tests"
ENVIRONMENT = {
    "DISABLE_SIGNUP_WITHOUT_LINK": "true",
    # It calls nothing outside.
    "COLLECT_ANALYTICS": "false",
    "LATEST_VERSION_CHECK": "false",
    "FEATURE_FLAGS_OFFLINE": "true",
    "SENTRY_DSN": "",
    "FRONTEND_SENTRY_DSN": "",
    # Its webhooks may reach the service under test, which is on loopback and may be slow.
    "SSRF_PROTECTION_ENABLED": "false",
    "WEBHOOK_TIMEOUT": "60",
}


class Person:
    """Someone who is logged in, and makes the calls that Label Studio's own page makes."""

    def __init__(self, url, email, form="/user/login/"):
        self.url = url
        self.http = requests.Session()
        address = url + form
        page = self.http.get(address, timeout=60).text
        csrf = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', page)[1]
        fields = {"email": email, "password": PASSWORD, "csrfmiddlewaretoken": csrf}
        fields |= {"persist_session": "on", "how_find_us": "Other", "elaborate": "tests"}
        assert self.http.post(address, fields, allow_redirects=False, timeout=60).is_redirect

    def call(self, method, path, json=None):
        response = self.http.request(method, f"{self.url}/api/{path}", json=json, timeout=90)
        assert response.ok, response.text
        return response.json() if response.content else None

    def tasks(self, project):
        found = self.call("GET", f"tasks?project={project}&fields=all")["tasks"]
        return sorted(found, key=lambda task: task["id"])

    def next_task(self, project):
        response = self.http.get(f"{self.url}/api/projects/{project}/next/", timeout=90)
        return None if response.status_code == 404 else response.json()

    def annotate(self, task, choice):
        return self.call("POST", f"tasks/{task['id']}/annotations/", result(choice))


def result(choice):
    value = {"choices": [choice]}
    return {
        "result": [
            {"from_name": "choice", "to_name": "question", "type": "choices", "value": value}
        ]
    }


class Server:
    def __init__(self, url, process):
        self.url = url
        self._process = process
        self.owner = Person(url, OWNER)
        self.token = self.owner.call("POST", "token/")["token"]

    @contextmanager
    def frozen(self):
        """It takes connections and answers none."""
        os.killpg(self._process.pid, signal.SIGSTOP)
        try:
            yield
        finally:
            os.killpg(self._process.pid, signal.SIGCONT)

    def newcomer(self):
        form = f"/user/signup/?token={self.owner.call('GET', 'invite')['token']}"
        return Person(self.url, f"{secrets.token_hex(4)}@example.com", form)


@contextmanager
def running(folder):
    if not PROGRAM.exists():
        pytest.skip("Label Studio is not installed: .ci/install-label-studio")
    port = free_port()
    url, log_path = f"http://127.0.0.1:{port}", folder / "label-studio.log"
    command = [PROGRAM, "start", "--no-browser", "--internal-host=127.0.0.1", f"--port={port}"]
    command += [f"--data-dir={folder}", f"--username={OWNER}", f"--password={PASSWORD}"]
    environment = os.environ | ENVIRONMENT | {"LABEL_STUDIO_BASE_DATA_DIR": str(folder)}

    def is_up():
        assert process.poll() is None, log_path.read_text()
        return requests.get(f"{url}/health", timeout=30).ok

    with (
        log_path.open("wb") as log,
        subprocess.Popen(
            command, env=environment, stdout=log, stderr=log, start_new_session=True
        ) as process,
    ):
        try:
            wait_until(is_up, timeout=600, ignoring=requests.RequestException)
            yield Server(url, process)
        finally:
            process.kill()
