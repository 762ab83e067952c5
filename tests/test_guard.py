from ipaddress import ip_address

import pytest

from blowsh.errors import FetchError
from blowsh.net.dialer import Dialer
from blowsh.net.guard import Guard, closed_range
from tests.support.library import settings

pytestmark = pytest.mark.anyio

LOOPBACK = (
    "127.0.0.1 127.1 2130706433 0x7f000001 0x7F.0.0.1 0177.0.0.1 017700000001 127.0.0.1. "
    "%31%32%37.0.0.1 １２７。０。０。１ [::ffff:127.0.0.1] [::ffff:7f00:1] localhost LOCALHOST. "
    "a.localhost 💩.localhost"
)
CLOSED = (
    "0.0.0.0 10.0.0.1 172.16.0.0 172.31.255.255 192.168.0.1 169.254.0.1 100.64.0.0 198.19.0.1 "
    "100.127.255.255 224.0.0.1 255.255.255.255 192.0.2.1 :: ::1 fd00::1 fe80::1 ff02::1 "
    "::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::10.0.0.1 2002:a00:1:: 2001::1 2001:db8::1"
)
OPEN = (
    "9.255.255.255 11.0.0.0 172.15.255.255 172.32.0.0 100.63.255.255 100.128.0.0 198.20.0.0 "
    "223.255.255.255 2600::1 ::ffff:11.0.0.1 64:ff9b::11.0.0.1 2002:b00:1::"
)


def guard(folder, *answers, **chosen):
    async def resolver(_):
        return [ip_address(answer) for answer in answers]

    return Guard(settings(folder, **chosen), resolver)


@pytest.mark.parametrize("host", LOOPBACK.split())
async def test_loopback_is_refused_in_any_spelling_and_on_any_hop(agent, site, canary, host):
    url = f"http://{host}:{canary.port}/"
    assert (await agent.fetch(url)).code == "blocked_address"
    site.redirect("/hop", url.encode().decode("latin-1"))
    redirected = await agent.fetch(site.redirect("/", "/hop"))
    assert redirected.code == "blocked_address"
    assert "redirects to" in redirected.text
    assert canary.connections == 0


async def test_a_meta_refresh_and_the_browser_tier_are_guarded_too(agent, site, canary):
    stub = f'<meta http-equiv=refresh content="0; url={canary.origin}/">'
    assert (await agent.fetch(site.page("/", stub))).code == "blocked_address"
    assert (await agent.fetch(canary.origin, tier=2)).code == "blocked_address"
    assert canary.connections == 0


@pytest.mark.parametrize("address", f"{CLOSED} {OPEN}".split())
def test_only_public_ranges_are_open(address):
    assert (closed_range(ip_address(address)) is None) == (address in OPEN.split())


async def test_a_name_keeps_only_its_public_addresses(tmp_path):
    found = await guard(tmp_path, "10.0.0.1", "11.0.0.1").addresses("a.test", 80)
    assert found == [ip_address("11.0.0.1")]


async def test_a_fake_ip_vpn_is_told_the_remedy_which_opens_that_range_alone(tmp_path):
    with pytest.raises(FetchError, match=r"BLOWSH_ALLOW_NETWORKS=198\.18\.0\.0/15"):
        await guard(tmp_path, "198.18.0.5").addresses("a.test", 80)
    remedied = guard(tmp_path, "10.0.0.1", "198.18.0.5", BLOWSH_ALLOW_NETWORKS="198.18.0.0/15")
    assert await remedied.addresses("a.test", 80) == [ip_address("198.18.0.5")]


async def test_a_control_port_stays_closed_with_the_guard_off(tmp_path):
    off = guard(tmp_path, ALLOW_PRIVATE_URLS="true")
    with off.protecting(4000), pytest.raises(FetchError, match="own browser"):
        await off.addresses("127.0.0.1", 4000)
    assert await off.addresses("127.0.0.1", 4000) == [ip_address("127.0.0.1")]


async def test_the_connection_goes_to_the_address_that_was_checked(tmp_path, site):
    dialer = Dialer(settings(tmp_path), guard(tmp_path, "127.0.0.1", site.host))
    connection = await dialer.connect("site.test", site.port, tls=False)
    assert connection.writer.get_extra_info("peername") == (site.host, site.port)
    connection.close()
