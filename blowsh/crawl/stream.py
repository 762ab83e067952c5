"""A crawl that hands over each page as it arrives."""

from collections.abc import AsyncIterator
from contextlib import aclosing

from blowsh.crawl.crawling import DEFAULT_PAGES, new_state, time_allowed
from blowsh.crawl.digest import CrawledPage
from blowsh.crawl.frontier import Skip
from blowsh.crawl.options import CrawlOptions
from blowsh.crawl.visitor import Means
from blowsh.crawl.walk import NO_BASELINE, Stop, Walk
from blowsh.errors import FetchError, only_fetch_errors


class Crawl:
    """Use it in `async for`. Afterwards it says why it stopped and what it passed over."""

    def __init__(self, means: Means, options: CrawlOptions) -> None:
        if options.mode == "map" or options.resume or options.max_total_chars:
            cause = "a crawl that is iterated takes no mode=map, resume or max_total_chars"
            raise FetchError("invalid_argument", cause, "Use map() or crawl_once()")
        self._options = options
        self._walk = Walk(means, new_state(options), options, options.per_page_max)

    @property
    def stop(self) -> Stop:
        return self._walk.stop

    @property
    def skipped(self) -> tuple[Skip, ...]:
        return tuple(self._walk.frontier.skipped)

    @property
    def notices(self) -> tuple[str, ...]:
        return tuple(self._walk.notices)

    async def __aiter__(self) -> AsyncIterator[CrawledPage]:
        walk, options = self._walk, self._options
        pages = walk.pages(time_allowed(options), options.max_pages or DEFAULT_PAGES)
        with only_fetch_errors():
            async with aclosing(pages):
                async for page in pages:
                    yield page
            if not await walk.remember() and options.since_last:
                walk.notices.append(NO_BASELINE)
