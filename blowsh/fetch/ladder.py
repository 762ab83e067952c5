"""The one way to a Document: the cache, then HTTP, then the browser."""

from dataclasses import replace
from functools import partial

from blowsh.browser.faults import NotHtml
from blowsh.browser.request import RenderRequest
from blowsh.browser.supervisor import Supervisor
from blowsh.content.sniff import sniff
from blowsh.deadline import Deadline
from blowsh.errors import FetchError, brief
from blowsh.fetch import failures
from blowsh.fetch.cache import PageCache, Variant
from blowsh.fetch.loading import Load, Loaded
from blowsh.fetch.reader import Reader
from blowsh.fetch.sharing import SharedWork
from blowsh.fetch.workers import Workers
from blowsh.net import urls
from blowsh.net.client import ACCEPT_HTML, ACCEPT_MARKDOWN, HttpClient
from blowsh.net.dialer import Dialer
from blowsh.net.page import Page

MAX_META_REFRESHES = 5


def browser_may_cure(error: FetchError, load: Load) -> bool:
    """Whether a failure over HTTP is one that running the page's scripts could end."""
    if error.code == "empty_page":
        return load.selector is not None
    return error.code in ("script_shell", "bot_challenge", "selector_not_found")


class Ladder:
    def __init__(
        self,
        dialer: Dialer,
        http: HttpClient,
        browser: Supervisor,
        cache: PageCache,
        workers: Workers,
    ) -> None:
        self._dialer = dialer
        self._http = http
        self._browser = browser
        self._cache = cache
        self._workers = workers
        self._reader = Reader(workers)
        self._loads: SharedWork[Loaded] = SharedWork()

    async def load(self, load: Load, deadline: Deadline) -> Loaded:
        return await self._loads.run(load, deadline, partial(self._load, load))

    async def aclose(self) -> None:
        await self._loads.aclose()

    async def _load(self, load: Load, deadline: Deadline) -> Loaded:
        if cached := await self._cache.loaded(load):
            return cached
        self._workers.warm()
        loaded = await self._climb(load, deadline)
        if loaded.document.obstacle is None:
            await self._cache.keep_loaded(load, loaded)
        return loaded

    async def _climb(self, load: Load, deadline: Deadline) -> Loaded:
        if load.tier == "1":
            return await self._over_http(load, deadline)
        if load.tier == "2" or load.wait_ms or "#" in load.url:
            return await self._in_browser(load, deadline)
        # A page that needed the browser a moment ago still does.
        if await self._cache.page(load.url, "dom") and not await self._cached_source(load):
            return await self._in_browser(load, deadline)
        try:
            return await self._over_http(load, deadline)
        except FetchError as need:
            if not browser_may_cure(need, load):
                raise
            try:
                return await self._in_browser(load, deadline)
            except FetchError as failure:
                if failure.code in ("browser_unavailable", "browser_failed"):
                    raise failures.browser_needed(need, failure) from failure
                raise

    async def _over_http(self, load: Load, deadline: Deadline) -> Loaded:
        for _ in range(MAX_META_REFRESHES + 1):
            cached = await self._cached_source(load)
            accept = ACCEPT_MARKDOWN if _takes_markdown(load) else ACCEPT_HTML
            page = cached or await self._http.get(load.url, deadline, headers={"accept": accept})
            deadline.doing = f"converting {brief(page.url)}"
            loaded = await self._reader.read(page, load)
            if target := loaded.document.metadata.get("refresh"):
                load = replace(load, url=urls.resolve(page.url, target))
                continue
            if not cached and loaded.document.obstacle is None:
                is_markdown = sniff(page.body, page.content_type, page.url) == "markdown"
                negotiated = is_markdown and accept == ACCEPT_MARKDOWN
                await self._cache.keep_page(load.url, "markdown" if negotiated else "source", page)
            return loaded
        raise FetchError(
            "too_many_redirects",
            f"{brief(load.url)} is one of more than {MAX_META_REFRESHES} pages that only forward",
            "The site is looping; try another address",
        )

    async def _cached_source(self, load: Load) -> Page | None:
        markdown = await self._cache.page(load.url, "markdown") if _takes_markdown(load) else None
        return markdown or await self._cache.page(load.url, "source")

    async def _in_browser(self, load: Load, deadline: Deadline) -> Loaded:
        layout_text = load.form == "plain" and not load.selector
        variant: Variant = "layout" if layout_text else "dom"
        if not load.wait_ms and (cached := await self._cache.page(load.url, variant)):
            return await self._reader.read(cached, load)
        # The proxy would refuse it too, but only after a browser had been started for it.
        await self._dialer.check(*urls.endpoint(load.url), tls=load.url.startswith("https"))
        request = RenderRequest(
            load.url, deadline, load.selector, load.wait_ms, layout_text, self._reader.is_unfinished
        )
        try:
            page = await self._browser.render(request)
        except NotHtml as found:
            return await self._over_http(replace(load, url=urls.normalise(str(found))), deadline)
        deadline.doing = f"converting {brief(page.url)}"
        loaded = await self._reader.read(page, load)
        if not loaded.document.blocks:
            raise failures.empty_error(page, load.selector)
        if loaded.document.obstacle is None:
            await self._cache.keep_page(load.url, variant, page)
        return loaded


def _takes_markdown(load: Load) -> bool:
    return load.form == "markdown" and not load.selector
