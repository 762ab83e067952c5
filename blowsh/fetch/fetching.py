"""A fetch from end to end: the options, the ladder, the view."""

import asyncio
from dataclasses import dataclass, replace

from blowsh.content.views.targets import without_targets
from blowsh.content.views.window import window
from blowsh.deadline import Deadline
from blowsh.errors import FetchError, brief
from blowsh.fetch.ladder import Ladder, browser_may_cure
from blowsh.fetch.loading import Load, Loaded
from blowsh.fetch.options import FetchOptions
from blowsh.net import urls
from blowsh.net.page import Source

_ROUTE_MARKS = ("/", "!")


@dataclass(frozen=True, slots=True)
class FetchResult:
    url: str
    """After every redirect."""
    status: int
    source: Source
    title: str
    content: str
    total_chars: int
    next_offset: int | None
    notices: tuple[str, ...]


async def fetch(ladder: Ladder, options: FetchOptions, deadline: Deadline) -> FetchResult:
    url = urls.normalise(options.url)
    loaded = await _load(ladder, url, options, deadline)
    return await asyncio.to_thread(_present, url, loaded, options)


async def _load(ladder: Ladder, url: str, options: FetchOptions, deadline: Deadline) -> Loaded:
    """A fragment that names no place in the page is taken for the route of an app."""
    fragment = urls.fragment(url)
    page = Load(
        urls.without_fragment(url), options.type, options.tier, options.selector, options.wait_ms
    )
    route = replace(page, url=url)
    if not fragment or fragment == "top":
        return await ladder.load(page, deadline)
    if options.tier == "2" or options.wait_ms:
        return await ladder.load(route, deadline)
    try:
        plain = await ladder.load(replace(page, tier="1"), deadline)
    except FetchError as error:
        if options.tier == "1" or not browser_may_cure(error, page):
            raise
        return await ladder.load(route, deadline)
    if fragment in plain.document.anchors and not plain.document.obstacle:
        return plain
    if options.tier == "auto" and (plain.scripted or plain.document.obstacle):
        try:
            return await ladder.load(route, deadline)
        except FetchError as error:
            if error.code != "browser_unavailable" or fragment.startswith(_ROUTE_MARKS):
                raise
    notice = f"nothing in the page is named #{brief(fragment, 80)}; this is the page without it"
    return replace(plain, notices=(*plain.notices, notice))


def _present(url: str, loaded: Loaded, options: FetchOptions) -> FetchResult:
    notices = list(loaded.notices)
    if urls.without_fragment(loaded.url) != urls.without_fragment(url):
        notices.insert(0, f"redirected to {brief(loaded.url, 500)}")
    document = without_targets(loaded.document, links=options.links, media=options.media)
    if not document.blocks:
        raise FetchError("empty_page", "the page has only images", "Call again without media=false")
    part = window([block.text for block in document.blocks], options.offset, options.max_chars)
    if part.notice:
        notices.append(part.notice)
    return FetchResult(
        url=loaded.url,
        status=loaded.status,
        source=loaded.source,
        title=brief(document.title, 300),
        content=part.text,
        total_chars=part.total,
        next_offset=part.next_offset,
        notices=tuple(notices),
    )
