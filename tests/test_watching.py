import json

import pytest

from tests.support.server import run_command
from tests.support.site import article

pytestmark = pytest.mark.anyio


def page(price, visit):
    advert = f'</p><div class="ad">Buy thing {visit}</div><p><a href="/more?t={visit}">More</a>'
    text = article("Pump", "A fine pump for any garden.", f"It costs {price}.", advert)
    return f"{text}<aside>Offer {visit}</aside>"


async def test_a_page_is_new_unchanged_changed_removed_and_back(agent, site):
    async def check(body, **reply):
        return await agent.fetch(site.page("/", body, **reply), since_last=True)

    assert (await check("Gone", status=404)).code == "http_error"
    assert (await check(page(10, 1))).text.startswith("new\n\n# Pump")
    assert (await check(page(10, 2))).text == "unchanged"
    assert (await check("Down", status=500)).code == "http_error"
    assert (await check(page(12, 3))).text == (
        "changed\n\n--- before\n+++ now\n@@ -2,3 +2,3 @@\n"
        " A fine pump for any garden.\n-It costs 10.\n+It costs 12.\n More"
    )
    assert "costs 12" in (await agent.fetch(site.url("/"), type="plain")).text
    assert (await check("Gone", status=410)).text == "removed"
    assert (await agent.fetch(site.url("/"), type="plain")).code == "http_error"
    assert (await check(page(12, 4))).text.startswith("new\n\n")


async def test_a_long_difference_can_be_read_to_its_end(agent, site):
    await agent.fetch(site.page("/", article()), since_last=True)
    url = site.page("/", article("Guide", *(f"Line {n} is new." for n in range(30))))
    first = await agent.fetch(url, since_last=True, max_chars=200)
    rest = await agent.fetch(url, since_last=True, offset=len(first.text))
    assert (first.text + rest.text).count(" is new.") == 30


async def test_each_narrowing_has_its_own_baseline(agent, site):
    def check(second, **narrowing):
        url = site.page("/", f"<h2>One</h2><p>Same</p><h2>Two</h2><p>{second}</p>")
        return agent.fetch(url, since_last=True, **narrowing)

    await check("a")
    await check("a", section="One")
    assert (await check("b", section="One")).text == "unchanged"
    assert (await check("b")).text.startswith("changed")


async def test_a_watch_for_a_phrase_fires_only_when_it_appears(agent, site):
    words = []
    for text in ("Sold out", "Sold out, sorry", "In stock"):
        url = site.page("/", article("Pump", text))
        words += (await agent.fetch(url, since_last=True, must_contain="in stock")).text.split()[:1]
    assert words == ["new", "unchanged", "changed"]


def test_the_command_watches_lists_and_forgets(tmp_path, site):
    url = site.page("/", page(10, 1))
    assert run_command(tmp_path, "watch", url).stdout.startswith("new\n")
    run_command(tmp_path, "clear")
    assert run_command(tmp_path, "watch", url).stdout == "unchanged\n"
    (listed,) = json.loads(run_command(tmp_path, "watch", "--list", "--json").stdout)
    assert (listed["url"], listed["change"]) == (url, "unchanged")
    assert run_command(tmp_path, "watch", url, "--forget").stdout == "1 forgotten\n"
    assert run_command(tmp_path, "watch", "--list").stdout == ""
