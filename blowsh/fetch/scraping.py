"""A page in several formats at once."""

import math
from base64 import b64encode
from dataclasses import dataclass, field, replace
from typing import Literal

from blowsh.content.document import Shaping
from blowsh.deadline import Deadline
from blowsh.errors import FetchError
from blowsh.fetch.inspection import Inspector
from blowsh.fetch.loading import Load, Loaded

Format = Literal["markdown", "html", "raw_html", "links", "images", "screenshot"]


@dataclass(frozen=True, slots=True)
class Scrape:
    """What is wanted of each page."""

    formats: frozenset[Format] = frozenset({"markdown"})
    within: str | None = None
    """CSS. These elements instead of the main content."""
    without: str | None = None
    full_page: bool = False
    wait_ms: int = 0
    deadline_ms: int | None = None
    max_age_ms: int | None = None

    @property
    def shaping(self) -> Shaping | None:
        wants_markup = not self.formats.isdisjoint(("html", "raw_html", "images"))
        shaping = Shaping(self.within, self.without, wants_markup)
        return None if shaping == Shaping() else shaping

    def applied_to(self, load: Load) -> Load:
        max_age_s = math.inf if self.max_age_ms is None else self.max_age_ms / 1000
        return replace(load, shaping=self.shaping, wait_ms=self.wait_ms, max_age_s=max_age_s)


@dataclass(frozen=True, slots=True)
class Scraped:
    """A format that was not asked for is None."""

    asked_url: str
    url: str
    status: int
    title: str
    metadata: dict[str, str] = field(default_factory=dict)
    markdown: str | None = None
    html: str | None = None
    raw_html: str | None = None
    links: tuple[str, ...] | None = None
    images: tuple[str, ...] | None = None
    screenshot: str | None = None
    """A PNG as a `data:` URI."""
    notices: tuple[str, ...] = ()


def in_formats(asked_url: str, loaded: Loaded, scrape: Scrape) -> Scraped:
    """All but the screenshot."""
    document, wanted = loaded.document, scrape.formats
    markup, notices = document.markup, loaded.notices
    if loaded.kind != "html" and scrape.shaping not in (None, Shaping("body")):
        notices += (f"this is {loaded.kind}, so it has no tags, HTML or images",)
    return Scraped(
        asked_url=asked_url,
        url=loaded.url,
        status=loaded.status,
        title=document.title,
        metadata=document.metadata,
        markdown=document.text if "markdown" in wanted else None,
        html=markup.html if markup and "html" in wanted else None,
        raw_html=markup.source if markup and "raw_html" in wanted else None,
        links=tuple(link.url for link in document.links) if "links" in wanted else None,
        images=markup.images if markup and "images" in wanted else None,
        notices=notices,
    )


async def with_screenshot(
    inspector: Inspector, page: Scraped, scrape: Scrape, load: Load, deadline: Deadline
) -> Scraped:
    """A failure costs only the picture."""
    if "screenshot" not in scrape.formats:
        return page
    try:
        async with (sooner := deadline.with_time_to_reply()).enforced():
            shot = await inspector.screenshot(load, sooner, full_page=scrape.full_page, fit=False)
    except FetchError as error:
        return replace(page, notices=(*page.notices, f"there is no screenshot: {error.cause}"))
    picture = f"data:image/png;base64,{b64encode(shot.png).decode()}"
    notices = tuple(dict.fromkeys((*page.notices, *shot.notices)))
    return replace(page, screenshot=picture, notices=notices)
