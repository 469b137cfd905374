"""Who may open a project, call its webhook and read its images."""

import base64
import re

import pytest

from tests.integrations.linked import Linked
from tests.support.api import as_respondent, body, problem, start, upload
from tests.support.data import instances

NO_KEY = {"Authorization": ""}


def project_path(session_id):
    return f"/v1/sessions/{session_id}/integrations/label-studio"


def image_urls(client, board, image_of):
    rows = instances(200)
    for row in rows:
        row["display"] = {"image": image_of(row["id"])}
    linked = Linked(client, board, builder="compact", dataset_id=upload(client, rows)["id"])
    (prompt,) = board.prompts.values()
    shown = body(client.get(linked.path))["question"]["instances"]
    urls = re.findall(r'src="([^"]+)"', prompt.html)
    return linked, dict(zip([row["id"] for row in shown], urls, strict=True))


def test_only_an_api_key_opens_a_project(board, client):
    session = start(client, builder="scenario")
    for method in (client.post, client.delete):
        for headers in (NO_KEY, as_respondent(session)):
            problem(method(project_path(session["id"]), headers=headers), 401)
    problem(client.post(project_path("nothing")), 404)
    problem(client.delete(project_path(session["id"])), 404)
    assert board.project is None


def test_the_webhook_goes_to_the_public_url(board, make_client):
    client = make_client(public_url="https://example.org/hedgemeter/")
    id = start(client, builder="scenario")["id"]
    assert body(client.post(project_path(id)))["url"] == board.url(board.project)
    expected = f"https://example.org/hedgemeter/integrations/label-studio/{id}/webhook"
    assert board.webhook["path"] == expected


def test_a_webhook_secret_opens_nothing_else(board, client):
    linked, other = Linked(client, board), start(client, builder="scenario")["id"]
    webhook = board.webhook
    assert client.post(**webhook).status_code == 204
    body(client.post(project_path(other)))
    problem(client.post(board.webhook["path"], headers=webhook["headers"]), 401)
    (secret,) = webhook["headers"].values()
    problem(client.get(linked.path, headers={"Authorization": f"Bearer {secret}"}), 401)


def test_a_signature_opens_one_image_while_the_project_lasts(board, client):
    linked, urls = image_urls(
        client,
        board,
        lambda id: f"data:image/svg+xml;base64,{base64.b64encode(id.encode()).decode()}",
    )
    for id, url in urls.items():
        response = client.get(url, headers=NO_KEY)
        assert (response.text, response.mimetype) == (id, "image/svg+xml")
        assert "sandbox" in response.headers["Content-Security-Policy"]
    first, second, *_ = urls.values()
    problem(client.get(f"{first.rpartition('/')[0]}/{second.rpartition('/')[2]}"), 404)
    assert client.delete(project_path(linked.id)).status_code == 204
    problem(client.get(first), 404)


@pytest.mark.parametrize("image", ["data:image/png;base64,A", "data:image/png"])
def test_a_broken_image_is_not_found(board, client, image):
    _, urls = image_urls(client, board, lambda id: image)
    problem(client.get(urls.popitem()[1]), 404)


def test_a_linked_image_is_left_to_the_browser(board, client):
    _, urls = image_urls(client, board, lambda id: f"https://example.org/{id}.png")
    assert all(url == f"https://example.org/{id}.png" for id, url in urls.items())
