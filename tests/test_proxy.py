import pytest

from blowsh.errors import FetchError
from blowsh.net.dialer import Dialer
from blowsh.net.guard import Guard
from tests.support.library import library, settings
from tests.support.proxies import Proxy
from tests.support.site import article

pytestmark = pytest.mark.anyio

LOGIN = "ann:p%40ss-word"


@pytest.mark.parametrize("kind", ["http", "socks5"])
async def test_pages_come_through_the_proxy_and_the_guard_stays_on(tmp_path, site, canary, kind):
    with Proxy(kind) as proxy:
        async with library(tmp_path, BLOWSH_PROXY_URL=f"{kind}://{LOGIN}@{proxy.address}") as web:
            assert (await web.fetch(site.page("/", article()))).title == "Guide"
            with pytest.raises(FetchError, match="blocked_address"):
                await web.fetch(canary.origin)
    assert proxy.targets == [(site.host, site.port)]
    assert "proxy-authorization" not in site.requests[0].headers


async def test_a_proxy_that_will_not_tunnel_port_80_is_asked_to_forward(tmp_path):
    with Proxy("forward_only") as proxy:
        async with library(tmp_path, HTTP_PROXY=f"{LOGIN}@{proxy.address}") as web:
            head = (await web.fetch("http://127.0.0.2/x?y")).content
    assert head.startswith("GET http://127.0.0.2/x?y HTTP/1.1")
    assert "Proxy-Authorization: Basic YW5uOnBAc3Mtd29yZA==" in head


async def dial(folder, site, **chosen):
    configured = settings(folder, **chosen)
    connection = await Dialer(configured, Guard(configured)).connect(
        site.host, site.port, tls=False
    )
    connection.close()


@pytest.mark.parametrize("scheme", ["http", "socks5"])
@pytest.mark.parametrize("fault", [None, "hang_up", "babble"])
async def test_a_failing_proxy_is_named_and_never_bypassed(tmp_path, site, scheme, fault):
    with Proxy(fault or scheme) as proxy, pytest.raises(FetchError, match="proxy_error") as failure:
        await dial(tmp_path, site, ALL_PROXY=f"{scheme}://ann:hunter2@{proxy.address}")
    assert "hunter2" not in str(failure.value)
    assert site.connections == 0


@pytest.mark.parametrize(
    ("name", "exempt", "proxied"),
    [
        ("HTTP_PROXY", "", True),
        ("http_proxy", "a.test, 127.0.0.20", True),
        ("HTTP_PROXY", "127.0.0.2:1", True),
        ("HTTPS_PROXY", "", False),
        ("ALL_PROXY", "*", False),
        ("ALL_PROXY", "a.test,127.0.0.2", False),
        ("ALL_PROXY", "127.0.0.0/8", False),
    ],
)
async def test_the_usual_variables_choose_the_route(tmp_path, site, name, exempt, proxied):
    with Proxy("http") as proxy:
        await dial(tmp_path, site, NO_PROXY=exempt, **{name: f"{LOGIN}@{proxy.address}"})
    assert bool(proxy.targets) == proxied
