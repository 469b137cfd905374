"""One Label Studio and one gunicorn for the whole suite."""

from contextlib import closing

import pytest

from hedgemeter.services.demo.study import load_datasets
from hedgemeter.services.service import Service
from hedgemeter.settings import Settings
from tests.label_studio import server
from tests.label_studio.study import Study
from tests.support.browser import chromium
from tests.support.servers import replica


def pytest_itemcollected(item):
    # The SDK calls a deprecated method of Pydantic's whenever it trades a token.
    item.add_marker(pytest.mark.filterwarnings("ignore:The `parse_obj` method is deprecated"))


@pytest.fixture(scope="session")
def studio(tmp_path_factory):
    with server.running(tmp_path_factory.mktemp("label-studio")) as running:
        yield running


@pytest.fixture(scope="session")
def settings(studio, tmp_path_factory):
    return {
        "data_dir": str(tmp_path_factory.mktemp("hedgemeter")),
        "label_studio_url": studio.url,
        "label_studio_token": studio.token,
    }


@pytest.fixture(scope="session")
def hedgemeter(settings):
    with closing(Service(Settings(**settings))) as service:
        load_datasets(service)
    with replica(settings["data_dir"], **settings) as running:
        yield running


@pytest.fixture
def study(hedgemeter, studio):
    return Study(hedgemeter, studio)


@pytest.fixture
def page(studio):
    """A browser in which the owner is logged in."""
    with chromium() as browser:
        context = browser.new_context(viewport={"width": 1280, "height": 1000})
        context.set_default_timeout(90_000)
        # Label Studio answers this route by fetching from the internet.
        context.route("**/heidi-tips*", lambda route: route.abort())
        cookies = studio.owner.http.cookies.items()
        context.add_cookies([{"name": k, "value": v, "url": studio.url} for k, v in cookies])
        yield context.new_page()
