import pytest

from tests.support.server import SHARED, connect
from tests.support.site import Site


@pytest.fixture(scope="session")
def anyio_backend():
    return "asyncio"


@pytest.fixture
def site():
    """The "public" web: the one address that the guard is told to let through."""
    with Site() as public:
        yield public


@pytest.fixture
def canary():
    """A private host. A test of the guard passes only if this sees no connection."""
    with Site("127.0.0.1") as private:
        yield private


@pytest.fixture(scope="session")
async def agent(tmp_path_factory):
    """One server without a browser, shared by the tests that need no settings of their own.

    Nothing is carried over, since every test's site has its own port and so its own URLs.
    """
    folder = tmp_path_factory.mktemp("agent")
    async with connect(folder, BROWSH_FIREFOX_PATH=folder / "absent") as connected:
        yield connected


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip("the corpora and saved replies in ../shared are absent")
    return SHARED
