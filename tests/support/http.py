"""Short ways to call a real server: anything that has a `url`."""

import requests

from tests.support.data import ndjson
from tests.support.servers import KEY


def call(server, path, method="GET", key=KEY, headers=(), **arguments):
    headers = {"Authorization": f"Bearer {key}", **dict(headers)}
    return requests.request(method, server.url + path, headers=headers, timeout=120, **arguments)


def created(response):
    assert response.status_code == 201, response.text
    return response.json()


def upload(server, rows):
    headers = {"Content-Type": "application/x-ndjson"}
    return created(call(server, "/v1/datasets", "POST", headers=headers, data=ndjson(rows)))


def start(server, key=KEY, **options):
    return created(call(server, "/v1/sessions", "POST", key, json=options))
