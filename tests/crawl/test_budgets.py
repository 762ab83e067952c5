import re

import pytest

from tests.crawl.support import chain, crawl, html, mapped, paths, robots, sitemap, urlset
from tests.support.site import article

pytestmark = pytest.mark.anyio

PARAGRAPHS = [
    f'Paragraph {n} says "é" with a <a href="/x{n}.png">link</a>. ' * 4 for n in range(60)
]


@pytest.mark.parametrize("mode", ["full", "map", "content"])
@pytest.mark.parametrize("budget", [1000, 6000])
async def test_the_whole_reply_stays_within_the_budget(crawler, site, mode, budget):
    links = [f"/{part}/{n}" for n in range(150) for part in ("open", "closed")]
    site.page("/" + "long" * 60, html("seed", *links))
    site.fallback = lambda ex: ex.reply(html(ex.path, words=f'"{ex.path}" ' * 60))
    robots(site, f"User-agent: *\nDisallow: /closed\nSitemap: {site.url('/closed/' + 'm' * 200)}")
    seed = site.redirect("/", "/" + "long" * 60)
    answer = await crawler.call("crawl_web", url=seed, mode=mode, max_total_chars=budget)
    assert len(answer.text) + sum(len(f"[blowsh] {n}\n") for n in answer.notices) <= budget
    assert answer.json["stop"] == "CharBudget"
    assert answer.json["map" if mode == "map" else "pages"]
    assert any(re.fullmatch(r"skipped shows \d+ of 150", notice) for notice in answer.notices)


async def test_a_cut_map_goes_on_with_its_token(crawler, site):
    listed = [f"/page/{n}" for n in range(200)]
    sitemap(site, "/sitemap.xml", urlset(site, *listed))
    results = await chain(crawler, site.page("/", html("seed")), mode="map", max_total_chars=2000)
    assert len(results) > 1
    assert [path for result in results for path in mapped(result)] == ["/", *listed]


async def test_a_cut_page_goes_on_in_fetch_web(crawler, site):
    seed = site.page("/", article("Long", *PARAGRAPHS))
    (page,) = (await crawl(crawler, seed, per_page_max=1500))["pages"]
    assert page["chars"] == len(page["markdown"]) <= 1500
    opening, note = page["markdown"].split("\n\n[blowsh] ")
    rest = await crawler.fetch(
        seed, offset=int(re.search(r"offset=(\d+)", note)[1]), max_chars=10**6
    )
    assert f"{opening}\n\n{rest.text.lstrip()}" == (await crawler.fetch(seed, max_chars=10**6)).text


async def test_a_cut_page_keeps_its_focused_part(crawler, site):
    seed = site.page("/", article("Long", *PARAGRAPHS, "Zebras cross the river at dawn."))
    result = await crawl(crawler, seed, per_page_max=500, focus="zebras")
    assert paths(result) == ["/"]
    assert re.search(r"(?s)Zebras cross.*fetch_web", result["pages"][0]["markdown"])


async def test_a_model_cannot_ask_for_more_than_200_pages(crawler, site):
    answer = await crawler.call("crawl_web", url=site.url("/"), max_pages=201)
    assert answer.code == "invalid_argument"
