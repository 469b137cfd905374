import json
import re
from pathlib import Path

import yaml

from tests.support.api import body, problem

DESCRIPTION = Path(__file__).parents[2] / "openapi.yaml"


def test_the_description_is_up_to_date(client):
    served = json.loads(client.get("/openapi.json").text)
    assert yaml.safe_load(DESCRIPTION.read_text()) == served, "Run `make openapi`."


def test_the_docs_page_needs_no_other_host(client):
    page = client.get("/docs").text
    assert "//" not in page
    assets = re.findall(r'(?:src|href)="([^"]+)"', page)
    assert len(assets) == 3
    assert all(client.get(f"/{path}", buffered=True).status_code == 200 for path in assets)


def test_probes_need_no_key(client):
    for path in ("/healthz", "/readyz"):
        assert body(client.get(path, headers={"Authorization": ""})) == {"status": "ok"}


def test_unknown_routes_and_methods_are_problems_too(client):
    assert problem(client.get("/v1/nothing"), 404)
    response = client.put("/v1/sessions")
    assert problem(response, 405)
    assert "POST" in response.headers["Allow"]
