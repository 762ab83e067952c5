"""Everything that a crawl needs in order to go on in another process."""

from dataclasses import dataclass, field
from typing import Any, Literal

from pydantic import TypeAdapter


@dataclass(slots=True)
class Entry:
    url: str
    depth: int
    priority: float
    order: int
    idle_steps: int = 0
    """Links followed in a row from date to date, or from one duplicate to the next."""
    throttles: int = 0
    overruns: int = 0
    """Calls that spent most of their time waiting for this page."""
    clues: tuple[float, ...] = ()
    """For each term of the focus, the strongest sign so far that the page is about it."""
    hub: float = 0
    """From 0 to 1: how much of the site the page seems to list."""


@dataclass
class CrawlState:
    options: dict[str, Any]
    seed: str
    version: Literal[1] = 1
    seed_read: bool = False
    login: str = ""
    """The mark of the headers that the crawl began with."""
    discovered: bool = False
    queue: dict[str, Entry] = field(default_factory=dict)
    """By canonical URL."""
    settled: set[str] = field(default_factory=set)
    """The canonical URLs that were returned or skipped."""
    too_deep: set[str] = field(default_factory=set)
    fingerprints: dict[str, str] = field(default_factory=dict)
    """The first address at which each content was seen."""
    variants: dict[str, int] = field(default_factory=dict)
    """How many addresses with several parameters each path has had."""
    term_spread: dict[int, int] = field(default_factory=dict)
    """How many addresses each term of the focus has pointed at, by the term's position."""
    hubs_settled: int = 0
    admitted: int = 0
    not_before: float = 0
    """When the site may next be asked, in epoch seconds."""

    def encode(self) -> Any:
        return TypeAdapter(CrawlState).dump_python(self, mode="json")

    @staticmethod
    def decode(stored: Any) -> "CrawlState":
        return TypeAdapter(CrawlState).validate_python(stored)
