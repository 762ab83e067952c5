"""What a job is to do, in the form that is stored."""

from dataclasses import dataclass, field
from typing import Any, Literal

from blowsh.crawl.fence import NO_FENCE, Fence
from blowsh.crawl.state import CrawlState
from blowsh.fetch.scraping import Scrape
from blowsh.net.caller import NOBODY, Caller


@dataclass(frozen=True)
class Order:
    scrape: Scrape
    caller: Caller = NOBODY
    urls: tuple[str, ...] = ()
    """For a batch."""
    crawl: dict[str, Any] = field(default_factory=dict)
    """For a crawl, its options."""
    fence: Fence = NO_FENCE
    version: Literal[1] = 1


@dataclass(frozen=True)
class Checkpoint:
    state: CrawlState
    pages: int
    """How many had been handed over by then."""
