import gzip

import pytest

from tests.crawl.support import (
    TEXT,
    crawl,
    fan,
    html,
    mapped,
    paths,
    robots,
    serve,
    sitemap,
    urlset,
)

pytestmark = pytest.mark.anyio


async def site_map(crawler, site, **arguments):
    site.routes.get("/") or serve(site, {"/": []})
    answer = await crawler.call("crawl_web", url=site.url("/"), mode="map", **arguments)
    return [path for path in mapped(answer.json) if path != "/"], " ".join(answer.notices)


async def test_sitemap_entries_and_links_are_merged(crawler, site):
    seed, linked = fan(site, 10)
    serve(site, {"/orphan": []})
    sitemap(site, "/sitemap.xml", urlset(site, "/p1", "/orphan"))
    result = await crawl(crawler, seed, max_pages=50)
    assert sorted(paths(result)) == sorted([*linked, "/orphan"])
    assert (result["stop"], result["resume"], result["queued"]) == ("FrontierEmpty", None, 0)


async def test_content_mode_asks_for_no_sitemap(crawler, site):
    seed, linked = fan(site, 2)
    assert (await crawl(crawler, seed, mode="content"))["map"] == []
    assert {seen.path for seen in site.requests} == {"/robots.txt", *linked}


@pytest.mark.parametrize("respect_robots", [True, False])
async def test_robots_txt_leads_to_indexes_gzip_and_text(crawler, site, respect_robots):
    robots(site, f"Sitemap: {site.url('/maps/all.xml')}\nSitemap: /maps/plain.txt")
    children = "".join(f"<sitemap><loc>{n}</loc></sitemap>" for n in ("a.xml.gz", "all.xml"))
    sitemap(site, "/maps/all.xml", f"<sitemapindex>{children}</sitemapindex>")
    packed = gzip.compress(urlset(site, "/a").encode())
    site.page("/maps/a.xml.gz", packed, content_type="application/gzip")
    site.page("/maps/plain.txt", site.url("/b") + "\r\n", content_type=TEXT)
    listed, notices = await site_map(crawler, site, respect_robots=respect_robots)
    assert (sorted(listed), notices) == (["/a", "/b"], "")
    assert site.hits("/maps/all.xml") == 1


@pytest.mark.parametrize("place", ["/sitemap.xml", "/sitemap_index.xml", "/sitemap.xml.gz"])
async def test_the_usual_places_are_tried_past_soft_404s(crawler, site, place):
    site.fallback = lambda exchange: exchange.reply(html("missing", "/from-an-error-page"))
    sitemap(site, place, "\ufeff\n<?xml version='1.0'?>" + urlset(site, "/a"))
    assert await site_map(crawler, site) == (["/a"], "")


async def test_llms_txt_descriptions_rank_the_map(crawler, site):
    lines = "# Site\n- [One](/one): billing\n- [Two](/two): rotating keys\n"
    site.page("/llms.txt", lines, content_type=TEXT)
    assert (await site_map(crawler, site, focus="rotating keys"))[0] == ["/two", "/one"]


async def test_a_map_reads_only_the_seed_and_is_ranked(crawler, site):
    seed, _ = fan(site, 3)
    sitemap(site, "/sitemap.xml", urlset(site, "/pricing", "/guide/webhooks"))
    result = await crawl(crawler, seed, mode="map", focus="webhooks")
    assert (mapped(result)[0], len(result["map"]), result["pages"]) == ("/guide/webhooks", 6, [])
    assert {s.path for s in site.requests} == {"/", "/robots.txt", "/sitemap.xml", "/llms.txt"}


async def test_the_seeds_own_folder_comes_first(crawler, site):
    seed = serve(site, {"/docs/": [], "/blog/a": [], "/docs/a": []})
    sitemap(site, "/sitemap.xml", urlset(site, "/blog/a", "/docs/a"))
    assert paths(await crawl(crawler, seed)) == ["/docs/", "/docs/a", "/blog/a"]


def cut_short(xml):
    return xml.removesuffix("</urlset>") + "<url><lo"


DAMAGE = {
    "cut XML": cut_short,
    "cut gzip": lambda xml: gzip.compress(xml.encode())[:-12],
    "gzip bomb": lambda xml: gzip.compress(xml.encode()) + gzip.compress(b" " * 2**20) * 500,
    "endless nesting": lambda xml: xml.replace(
        "</urlset>", "<a>" * 1000 + "</a>" * 1000 + "</urlset>"
    ),
}


@pytest.mark.parametrize("damage", DAMAGE)
async def test_a_damaged_sitemap_gives_what_precedes_the_fault(crawler, site, damage):
    sitemap(site, "/sitemap.xml", DAMAGE[damage](urlset(site, "/a", "/b")))
    listed, notices = await site_map(crawler, site)
    assert listed[0] == "/a"
    assert "damaged or too large" in notices


async def test_entities_are_neither_expanded_nor_fetched(crawler, site):
    entities = f'<!DOCTYPE urlset [<!ENTITY a "x"><!ENTITY b SYSTEM "{site.url("/entity")}">]>'
    sitemap(site, "/sitemap.xml", "<?xml version='1.0'?>" + entities + urlset(site, "/&a;&b;"))
    listed, notices = await site_map(crawler, site)
    assert (listed, site.hits("/entity")) == ([], 0)
    assert "damaged" in notices


async def test_a_sitemap_cannot_lead_to_a_private_host(crawler, site, canary):
    robots(site, f"Sitemap: {canary.url('/sitemap.xml')}")
    _, notices = await site_map(crawler, site)
    assert "not read in full" in notices
    assert canary.connections == 0


async def test_a_sitemap_that_outlasts_the_first_call_is_read_by_the_next(crawler, site):
    seed, _ = fan(site, 1)
    serve(site, {"/orphan": []})
    site.route("/sitemap.xml", lambda exchange: exchange.stall())
    first = await crawl(crawler, seed, max_pages=1, deadline_s=2)
    sitemap(site, "/sitemap.xml", urlset(site, "/orphan"))
    assert "/orphan" in paths(
        await crawl(crawler, resume=first["resume"], max_pages=9, deadline_s=50)
    )
