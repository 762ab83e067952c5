import asyncio
import itertools
import threading
import time

import pytest

from tests.crawl.support import chain, crawl, fan, html, paths, reasons, robots
from tests.support.library import library

pytestmark = pytest.mark.anyio

# A request may reach the site later than it left, which shortens the gap after it.
SLACK = 0.6


def timed(site, *watched):
    """The moments at which those paths are asked for."""
    moments = []
    for path in watched:

        def note(exchange, answer=site.routes[path]):
            moments.append(time.monotonic())
            answer(exchange)

        site.route(path, note)
    return moments


def gaps(moments):
    return [later - earlier for earlier, later in itertools.pairwise(moments)]


def refuse(site, path, status=429, retry_after=None):
    site.page(path, "Busy", status=status, headers={"Retry-After": retry_after})


async def test_crawl_delay_keeps_requests_apart(crawler, site):
    seed, every = fan(site, 3)
    robots(site, "User-agent: *\nCrawl-delay: 0.3")
    moments = timed(site, *every)
    result = await crawl(crawler, seed, mode="content")
    assert (paths(result), result["crawl_delay"]) == (every, 0.3)
    assert min(gaps(moments)[1:]) > 0.3 * SLACK


async def test_retry_after_is_waited_out(crawler, site):
    seed, every = fan(site, 1)
    answers = iter([{"status": 503, "headers": {"Retry-After": 1}}, {}])
    site.route("/p0", lambda exchange: exchange.reply(html("p0"), **next(answers)))
    moments = timed(site, "/p0")
    assert paths(await crawl(crawler, seed)) == every
    assert gaps(moments)[0] >= 1


async def test_a_refusal_holds_requests_back_while_an_earlier_page_loads(tmp_path, site):
    seed, _ = fan(site, 3)
    site.route("/p0", lambda exchange: exchange.stall())
    refuse(site, "/p1", retry_after=3600)
    async with library(tmp_path, BLOWSH_CRAWL_DELAY_MS=600) as blowsh:
        result = await blowsh.crawl_once(seed, mode="content", deadline_s=30)
    assert (result.stop, result.queued, site.hits("/p2")) == ("ThrottledOut", 3, 0)


async def test_a_sitemaps_retry_after_holds_the_pages_back_too(crawler, site):
    seed, _ = fan(site, 1)
    refuse(site, "/sitemap.xml", retry_after=3600)
    result = await crawl(crawler, seed)
    assert (paths(result), result["stop"]) == (["/"], "ThrottledOut")
    assert site.requests[-1].path == "/sitemap.xml"


async def test_pauses_grow_until_the_crawl_gives_up_with_a_token(tmp_path, site, monkeypatch):
    monkeypatch.setattr("blowsh.crawl.politeness.FIRST_BACK_OFF_S", 0.1)
    monkeypatch.setattr("blowsh.crawl.politeness.CAUTIOUS_DELAY_S", 0.01)
    seed, _ = fan(site, 1)
    refuse(site, "/p0")
    moments = timed(site, "/p0")
    async with library(tmp_path, BLOWSH_CRAWL_DELAY_MS=0) as blowsh:
        result = await blowsh.crawl_once(seed)
        assert (result.stop, result.queued) == ("ThrottledOut", 1)
        assert all(gap >= least for gap, least in zip(gaps(moments), (0.1, 0.2, 0.4), strict=True))
        fan(site, 1)
        resumed = await blowsh.crawl_once(resume=result.resume)
    assert [page.url for page in resumed.pages] == [site.url("/p0")]


@pytest.fixture
def quick_back_off(monkeypatch):
    monkeypatch.setattr("blowsh.crawl.politeness.FIRST_BACK_OFF_S", 0.001)
    monkeypatch.setattr("blowsh.crawl.politeness.CAUTIOUS_DELAY_S", 0.001)
    monkeypatch.setattr("blowsh.net.retry.FIRST_PAUSE_S", 0.001)


async def test_a_page_that_is_always_busy_does_not_keep_a_chain_going(
    tmp_path, site, quick_back_off
):
    seed, _ = fan(site, 2)
    refuse(site, "/p0", 503)
    async with library(tmp_path, BLOWSH_CRAWL_DELAY_MS=0) as blowsh:
        first = await blowsh.crawl_once(seed)
        last = await blowsh.crawl_once(resume=first.resume)
    assert (first.stop, len(first.pages)) == ("ThrottledOut", 2)
    assert (last.resume, [skip.reason for skip in last.skipped]) == (None, ["HTTP 503"])


async def test_an_outage_loses_no_page(tmp_path, site, quick_back_off):
    seed, every = fan(site, 8)
    for path in every[1:]:
        site.route(path, lambda exchange: setattr(exchange, "close_connection", True))
    async with library(tmp_path, BLOWSH_CRAWL_DELAY_MS=0) as blowsh:
        first = await blowsh.crawl_once(seed)
        assert (first.stop, first.queued) == ("ThrottledOut", 8)
        fan(site, 8)
        assert len((await blowsh.crawl_once(resume=first.resume)).pages) == 8


async def test_several_pages_load_at_once(crawler, site):
    seed, every = fan(site, 3)
    together = threading.Barrier(3, timeout=20)
    for path in every[1:]:
        site.route(path, lambda exchange: (together.wait(), exchange.reply(html(exchange.path))))
    assert paths(await crawl(crawler, seed)) == every


async def test_a_slow_page_does_not_hold_the_rest(crawler, site):
    seed, every = fan(site, 9)
    reached = threading.Event()
    site.route("/p0", lambda ex: ex.reply(html("p0"), status=200 if reached.wait(20) else 404))
    site.route("/p8", lambda exchange: (reached.set(), exchange.reply(html("p8"))))
    assert sorted(paths(await crawl(crawler, seed))) == every


async def test_the_deadline_gives_the_pages_so_far_and_a_token(crawler, site):
    seed, _ = fan(site, 2)
    site.route("/p1", lambda exchange: exchange.stall())
    first = await crawl(crawler, seed, deadline_s=2)
    assert first["stop"] == "Deadline"
    fan(site, 2)
    rest = await crawl(crawler, resume=first["resume"], deadline_s=50)
    assert paths(first) + paths(rest) == ["/", "/p0", "/p1"]


async def test_a_page_that_outlasts_every_deadline_is_skipped_at_last(crawler, site):
    seed, _ = fan(site, 1)
    site.route("/p0", lambda exchange: exchange.stall())
    assert reasons((await chain(crawler, seed, deadline_s=1))[-1]) == {"/p0": "timeout"}


async def test_progress_names_each_page(crawler, site):
    seed, every = fan(site, 3)
    reports = []

    async def note(*report):
        reports.append(report)

    await crawler.client.call_tool("crawl_web", {"url": seed}, progress_callback=note)
    steps = [report for report in reports if report[2].startswith("http")]
    assert steps == [(number, 4, site.url(path)) for number, path in enumerate(every, 1)]


async def test_cancelling_hangs_up_on_the_site(crawler, site):
    seed, _ = fan(site, 1)
    asked, hung_up = threading.Event(), threading.Event()

    def wait_for_the_end(exchange):
        asked.set()
        try:
            exchange.rfile.read(1)
        finally:
            hung_up.set()

    site.route("/p0", wait_for_the_end)
    call = asyncio.create_task(crawl(crawler, seed))
    assert await asyncio.to_thread(asked.wait, 20)
    call.cancel()
    assert await asyncio.to_thread(hung_up.wait, 20)
