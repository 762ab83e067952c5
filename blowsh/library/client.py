"""The object that owns every resource."""

from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from pathlib import Path
from typing import Any, Self

from blowsh.browser.supervisor import Supervisor
from blowsh.cookies import read_cookies
from blowsh.crawl.crawling import Crawler, OnPage
from blowsh.crawl.mirror import MirrorResult, mirror
from blowsh.crawl.options import CrawlOptions
from blowsh.crawl.politeness import Politeness
from blowsh.crawl.result import CrawlResult
from blowsh.crawl.tokens import Tokens
from blowsh.crawl.visitor import Means
from blowsh.deadline import Deadline
from blowsh.errors import FetchError, unexpected
from blowsh.fetch.archive import Archive
from blowsh.fetch.batch import BatchItem, fetch_batch
from blowsh.fetch.cache import PageCache
from blowsh.fetch.fetching import Fetcher, FetchResult
from blowsh.fetch.ladder import Ladder
from blowsh.fetch.links import LinksResult, extract_links
from blowsh.fetch.options import BatchOptions, FetchOptions, LinkOptions
from blowsh.fetch.workers import Workers
from blowsh.net.client import HttpClient
from blowsh.net.dialer import Dialer
from blowsh.net.guard import Guard
from blowsh.net.robots import Robots
from blowsh.search.asking import Asker, Inquiry
from blowsh.search.memory import EngineMemory
from blowsh.search.options import SearchOptions
from blowsh.search.roster import roster
from blowsh.search.searching import Searcher, SearchResult
from blowsh.settings import Settings, load_settings
from blowsh.store.database import Database
from blowsh.store.marks import Marks


class Blowsh:
    """Use it in `async with`. Nothing is started until a call needs it."""

    def __init__(self, settings: Settings | None = None) -> None:
        self.settings = settings = settings or load_settings()
        cookies = read_cookies(settings.blowsh_cookies_file) if settings.blowsh_cookies_file else []
        dialer = Dialer(settings, Guard(settings))
        http = HttpClient(settings, dialer, cookies)
        browser = Supervisor(settings, dialer, cookies)
        cache = PageCache(settings, cookies)
        workers = Workers()
        robots = Robots(http.get)
        robots_always = settings.blowsh_robots == "always"
        archive = Archive(settings, dialer.guard, http)
        ladder = Ladder(dialer, http, browser, cache, workers, robots, archive)
        self._fetcher = Fetcher(ladder, workers, robots=robots_always)
        memory = EngineMemory(settings)
        asker = Asker(http, browser, workers, memory)
        self._searcher = Searcher(roster(settings), asker, self._fetcher, workers)
        database = Database(settings.blowsh_data_dir)
        tokens = Tokens(settings.blowsh_data_dir)
        politeness = Politeness(settings.blowsh_crawl_delay_ms / 1000)
        means = Means(ladder, http, robots, workers, politeness, Marks(database), robots_always)
        self._crawler = Crawler(means, tokens)
        self._resources = AsyncExitStack()
        for resource in (
            database,
            tokens,
            cache,
            memory,
            http,
            workers,
            browser,
            ladder,
            self._searcher,
        ):
            self._resources.push_async_callback(resource.aclose)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    async def aclose(self) -> None:
        await self._resources.aclose()

    async def fetch(self, url: str, **options: Any) -> FetchResult:
        """Fetch a page, with the options of `fetch_web`. Without `max_chars` it comes whole."""
        checked = FetchOptions.parse({"url": url, **options})
        async with _call(checked.deadline_ms) as deadline:
            prepared = await self._fetcher.prepare(checked, deadline)
            return prepared.result(checked.max_chars, checked.offset)

    async def fetch_batch(
        self, urls: Sequence[str], *, shared_chars: int | None = None, **options: Any
    ) -> list[BatchItem]:
        """Fetch up to ten pages at once. A failure is an item with an error, not an exception."""
        checked = BatchOptions.parse({"urls": urls, **options})
        async with _call(checked.deadline_ms) as deadline:
            return await fetch_batch(self._fetcher, checked, deadline, shared_chars)

    async def links(self, url: str, *, max_chars: int | None = None, **options: Any) -> LinksResult:
        """The links on a whole page, with the options of `extract_links`."""
        checked = LinkOptions.parse({"url": url, **options})
        async with _call(None) as deadline:
            return await extract_links(self._fetcher, checked, deadline, max_chars)

    async def search(self, query: str, **options: Any) -> SearchResult:
        """Search the web, with the options of `search_web`."""
        checked = SearchOptions.parse({"query": query, **options})
        async with _call(checked.deadline_ms) as deadline:
            return await self._searcher.search(checked, deadline)

    async def crawl(
        self,
        url: str | None = None,
        *,
        defaults: Mapping[str, int] | None = None,
        on_page: OnPage | None = None,
        **options: Any,
    ) -> CrawlResult:
        """Crawl a site, with the options of `crawl_web`. Only `max_pages` has a default limit."""
        checked = CrawlOptions.parse({"url": url, **options})
        with _only_fetch_errors():
            return await self._crawler.crawl(checked, defaults or {}, on_page)

    async def crawl_to_folder(
        self, folder: Path, url: str | None = None, *, on_page: OnPage | None = None, **options: Any
    ) -> MirrorResult:
        """Write a site's pages under `folder`. The same call again goes on where it stopped."""
        checked = CrawlOptions.parse({"url": url, **options})
        with _only_fetch_errors():
            return await mirror(self._crawler.means, checked, folder, on_page)

    async def _try_every_engine(self, query: str) -> list[Inquiry]:
        return await self._searcher.try_every_engine(query)


@asynccontextmanager
async def _call(deadline_ms: int | None) -> AsyncIterator[Deadline]:
    """Whatever happens inside ends by the deadline, and fails only with a FetchError."""
    deadline = Deadline.after_ms(deadline_ms)
    with _only_fetch_errors():
        async with deadline.enforced():
            yield deadline


@contextmanager
def _only_fetch_errors() -> Iterator[None]:
    try:
        yield
    except FetchError:
        raise
    except Exception as error:
        raise unexpected(error) from error
