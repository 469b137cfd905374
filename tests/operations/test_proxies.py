import re
from urllib.parse import urljoin, urlsplit

import pytest

from tests.support.api import body

PUBLIC = "https://example.org/tools/hedge"
FORWARDED = {
    "X-Forwarded-Proto": "https",
    "X-Forwarded-Host": "example.org",
    "X-Forwarded-Prefix": "/tools/hedge",
}


def root_of_link(client, headers, path="/v1/sessions"):
    session = body(client.post(path, json={"builder": "scenario"}, headers=headers), 201)
    return session["respondent_url"].partition("/respond/")[0]


def test_forwarded_headers_are_ignored_by_default(client):
    assert root_of_link(client, FORWARDED) == "http://localhost"
    assert "servers" not in client.get("/openapi.json", headers=FORWARDED).json


def test_only_what_the_trusted_proxy_added_is_believed(make_client):
    headers = FORWARDED | {"X-Forwarded-Host": "other.example, example.org"}
    assert root_of_link(make_client(trusted_proxies=1), headers) == PUBLIC


@pytest.mark.parametrize("path", ["/v1/sessions", "/tools/hedge/v1/sessions"])
def test_the_public_url_wins_whether_or_not_the_proxy_strips_its_prefix(make_client, path):
    client = make_client(public_url=f"{PUBLIC}/", trusted_proxies=1)
    assert root_of_link(client, {"X-Forwarded-Host": "other.example"}, path) == PUBLIC


def test_a_prefix_is_no_way_around_the_key(make_client):
    client = make_client(public_url=PUBLIC)
    for path in ("/tools/hedge/v1/sessions", "/tools/hedge//v1/sessions", "/tools/hedge/metrics"):
        assert client.get(path, headers={"Authorization": ""}).status_code == 401


@pytest.mark.parametrize("settings", [{"public_url": PUBLIC}, {"trusted_proxies": 1}])
def test_the_docs_page_stays_under_the_prefix(make_client, settings):
    client = make_client(**settings)

    def through_proxy(url):
        assert url.startswith(f"{PUBLIC}/")
        with client.get(url.removeprefix(PUBLIC), headers=FORWARDED) as reply:
            assert reply.status_code == 200
            reply.make_sequence()
            return reply

    page = f"{PUBLIC}/docs"
    links = re.findall(r'(?:href=|src=|url: )"([^"]+)"', through_proxy(page).text)
    *assets, description = [through_proxy(urljoin(page, link)) for link in links]
    assert len(assets) == 3
    assert description.json["servers"] == [{"url": urlsplit(PUBLIC).path}]
