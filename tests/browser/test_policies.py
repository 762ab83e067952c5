import pytest

from tests.browser.support import WORDS, content, renderers, show, using
from tests.support.server import connect
from tests.support.site import app

pytestmark = pytest.mark.anyio


@pytest.mark.parametrize("renderer", renderers("policies"))
async def test_robots_txt_and_allowed_hosts_hold_in_the_browser(tmp_path, site, canary, renderer):
    site.page("/robots.txt", "User-agent: *\nDisallow: /closed", content_type="text/plain")
    closed = site.page("/closed", app(show()))
    policies = {
        "BLOWSH_ROBOTS": "always",
        "BLOWSH_ALLOWED_HOSTS": site.host,
        "ALLOW_PRIVATE_URLS": "true",
    }
    reaches_out = site.page("/", app(f"fetch('{canary.url('/')}').catch(() => {{ {show()} }})"))
    async with connect(tmp_path, **using(renderer), **policies) as agent:
        for url in (site.redirect("/http", closed), site.page("/js", app("location = '/closed'"))):
            assert (await agent.fetch(url, tier="2")).code == "robots_disallowed"
        leaves = await agent.fetch(site.redirect("/away", canary.url("/")), tier="2")
        assert leaves.code == "blocked_host"
        assert WORDS in content(await agent.fetch(reaches_out))
    assert (site.hits("/closed"), canary.connections) == (0, 0)
