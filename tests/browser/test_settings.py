"""The operator's settings reach the browser, and its control ports stay shut whatever they say."""

import select
import socket

import psutil
import pytest

from tests.browser.support import (
    WORDS,
    browsh_of,
    content,
    firefox_of,
    renderers,
    server_in,
    shell,
    using,
)
from tests.support.server import connect
from tests.support.site import PUBLIC_HOST, Exchange, Site, app

pytestmark = pytest.mark.anyio


class Tunnel(Exchange):
    """An HTTP proxy that notes every target, and connects only to the test sites."""

    def do_CONNECT(self):
        self.server.site.requests.append(self.path)
        host, _, port = self.path.rpartition(":")
        self.close_connection = True
        if host != PUBLIC_HOST:
            return self.reply(status=502)
        with socket.create_connection((host, int(port))) as far:
            self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
            other = {far: self.connection, self.connection: far}
            while data := (source := select.select(list(other), [], [])[0][0]).recv(65536):
                other[source].sendall(data)
        return None


@pytest.fixture(scope="module", params=renderers("settings"))
def renderer(request):
    return request.param


@pytest.fixture(scope="module")
def folder(renderer, tmp_path_factory):
    return tmp_path_factory.mktemp(renderer)


@pytest.fixture(scope="module")
def proxy(renderer):
    with Site("127.0.0.1") as upstream:
        upstream._server.RequestHandlerClass = Tunnel
        yield upstream


@pytest.fixture(scope="module")
async def agent(renderer, folder, proxy):
    cookies = folder / "cookies.txt"
    cookies.write_text(
        f"#HttpOnly_{PUBLIC_HOST}\tFALSE\t/\tFALSE\t0\tlogin\topen-sesame\n"
        "other.test\tTRUE\t/\tFALSE\t0\tforeign\tno\n"
    )
    async with connect(
        folder,
        ALLOW_PRIVATE_URLS="true",
        BLOWSH_COOKIES_FILE=cookies,
        BLOWSH_USER_AGENT="Tester/1.0",
        BLOWSH_PROXY_URL=proxy.origin,
        BLOWSH_PROFILE_TEMPLATE=None,  # A first start is when Firefox has most to ask its makers.
        **using(renderer),
    ) as connected:
        yield connected


async def test_the_browser_sends_the_cookies_and_the_user_agent(agent, site):
    assert WORDS in content(await agent.fetch(shell(site), tier=2))
    assert site.requests[0].headers["cookie"] == "login=open-sesame"
    assert site.requests[0].headers["user-agent"] == "Tester/1.0"


async def test_a_page_cannot_reach_the_control_ports(agent, renderer, folder, proxy, site):
    await agent.fetch(shell(site), tier=2)
    server = server_in(folder)
    owners = [server, firefox_of(server), *filter(None, [browsh_of(server)])]
    ports = [
        connection.laddr.port
        for owner in owners
        for connection in owner.net_connections("tcp")
        if connection.status == psutil.CONN_LISTEN
    ]
    assert len(ports) >= (5 if renderer == "browsh" else 2)
    script = f"""
        const tries = {ports}.flatMap(port => ['127.0.0.1', 'localhost'].flatMap(host => [
            fetch(`//${{host}}:${{port}}/`, {{mode: 'no-cors'}}),
            new Promise((onopen, onerror) =>
                Object.assign(new WebSocket(`ws://${{host}}:${{port}}/`), {{onopen, onerror}})),
        ]));
        Promise.allSettled(tries).then(all => root.innerHTML =
            `<p id=done>Reached ${{all.filter(one => one.status == 'fulfilled').length}}</p>`);
    """
    answer = await agent.fetch(site.page("/", app(script)), selector="#done", wait_ms=20_000)
    assert "Reached 0" in content(answer)
    for port in ports:
        assert (await agent.fetch(f"http://127.0.0.1:{port}/")).code == "blocked_address"
    assert not any(target.startswith("127.0.0.1") for target in proxy.requests)
    assert WORDS in content(await agent.fetch(shell(site, "/after"), tier=2))
    assert all(owner.status() != psutil.STATUS_ZOMBIE for owner in owners)


async def test_the_proxy_sees_the_pages_own_requests_and_no_others(agent, proxy, site):
    assert WORDS in content(await agent.fetch(shell(site), tier=2))
    assert f"{site.host}:{site.port}" in proxy.requests
    assert {target.rpartition(":")[0] for target in proxy.requests} == {PUBLIC_HOST}
