import pytest

from tests.search.engines import Engines
from tests.support.api import serving


@pytest.fixture(scope="session")
def engines():
    with Engines() as services:
        yield services


@pytest.fixture(scope="session")
def api(tmp_path_factory, engines):
    with serving(tmp_path_factory.mktemp("api"), **engines.settings) as running:
        yield running


@pytest.fixture(scope="session")
def firecrawl(api):
    return api.firecrawl()
