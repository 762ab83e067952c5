"""BLOWSH_ROBOTS=always and BLOWSH_ALLOWED_HOSTS, over HTTP."""

from ipaddress import ip_address

import pytest

from blowsh.errors import FetchError
from blowsh.net.guard import Guard
from tests.support.library import library, settings
from tests.support.server import run_command
from tests.support.site import Site, article

pytestmark = pytest.mark.anyio


async def outcome(call):
    try:
        await call
    except FetchError as error:
        return error.code
    return "ok"


@pytest.mark.parametrize(
    ("robots", "reply", "expected"),
    [
        ("User-agent: *\nDisallow: /a", {}, "robots_disallowed"),
        ("\ufeffUser-agent: *\r\nDisallow: /*page$", {}, "robots_disallowed"),
        ("User-agent: *\nDisallow: /a\nAllow: /a/page", {}, "ok"),
        ("User-agent: *\nDisallow: /\n\nUser-agent: Blowsh\nDisallow: /b", {}, "ok"),
        ("User-agent: blowsh\nDisallow: /\n\nUser-agent: *\nAllow: /", {}, "robots_disallowed"),
        ("User-agent: other\nDisallow: /", {}, "ok"),
        ("User-agent: *\nDisallow: /", {"status": 404}, "ok"),
        ("User-agent: *\nDisallow: /", {"status": 403}, "ok"),
        ("", {"status": 500}, "robots_disallowed"),
        ("", {"status": 301, "headers": {"Location": "/strict.txt"}}, "robots_disallowed"),
    ],
)
async def test_robots_txt_is_read_by_the_rfc(tmp_path, site, robots, reply, expected):
    site.page("/robots.txt", robots, content_type="text/plain", **reply)
    site.page("/strict.txt", "User-agent: *\nDisallow: /", content_type="text/plain")
    async with library(tmp_path, BLOWSH_ROBOTS="always") as blowsh:
        assert await outcome(blowsh.fetch(site.page("/a/page", article()))) == expected
    assert site.hits("/a/page") == (expected == "ok")


async def test_every_hop_answers_to_its_own_sites_robots_txt(tmp_path, site):
    with Site() as other:
        other.page("/robots.txt", "User-agent: *\nDisallow: /", content_type="text/plain")
        closed = other.page("/closed", article())
        refresh = site.page("/meta", f'<meta http-equiv="refresh" content="0; url={closed}">')
        async with library(tmp_path, BLOWSH_ROBOTS="always") as blowsh:
            for url in (site.redirect("/http", closed), refresh):
                assert await outcome(blowsh.fetch(url, archive="auto")) == "robots_disallowed"
        assert [seen.path for seen in other.requests] == ["/robots.txt"]


async def test_by_default_a_single_fetch_does_not_read_robots_txt(agent, site):
    await agent.fetch(site.page("/", article()))
    assert [seen.path for seen in site.requests] == ["/"]


@pytest.mark.parametrize(
    ("host", "expected"),
    [
        ("a.test", "ok"),
        ("A.TEST.", "ok"),
        ("www.a.test", "blocked_host"),
        ("x.y.b.test", "ok"),
        ("b.test", "blocked_host"),
        ("evilb.test", "blocked_host"),
        ("a.test.evil.test", "blocked_host"),
        ("xn--bcher-kva.test", "ok"),
        ("127.0.0.1", "blocked_address"),
    ],
)
async def test_allowed_hosts_apply_on_top_of_the_guard(tmp_path, host, expected):
    async def resolver(_):
        return [ip_address("127.0.0.2")]

    chosen = settings(tmp_path, BLOWSH_ALLOWED_HOSTS="a.test, *.B.test,bücher.test,127.0.0.1")
    assert await outcome(Guard(chosen, resolver).addresses(host, 80)) == expected


async def test_a_redirect_cannot_leave_the_allowed_hosts(tmp_path, site, canary):
    opened = {"ALLOW_PRIVATE_URLS": "true", "BLOWSH_ALLOWED_HOSTS": site.host}
    async with library(tmp_path, **opened) as blowsh:
        assert await outcome(blowsh.fetch(site.redirect("/", canary.url("/")))) == "blocked_host"
    assert canary.connections == 0


def test_a_url_among_the_allowed_hosts_stops_start_up(tmp_path):
    ended = run_command(tmp_path, BLOWSH_ALLOWED_HOSTS="https://a.test/")
    assert ended.returncode == 1
    assert "BLOWSH_ALLOWED_HOSTS" in ended.stderr
