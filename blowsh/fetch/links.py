"""A page's links."""

from dataclasses import dataclass

from blowsh.content.document import Link
from blowsh.deadline import Deadline
from blowsh.errors import brief
from blowsh.fetch.fetching import Fetcher
from blowsh.fetch.options import FetchOptions, LinkOptions

TEXT_CHARS = 200


@dataclass(frozen=True, slots=True)
class LinksResult:
    links: tuple[Link, ...]
    total: int
    notices: tuple[str, ...]


async def extract_links(
    fetcher: Fetcher, options: LinkOptions, deadline: Deadline, max_chars: int | None
) -> LinksResult:
    page = FetchOptions(url=options.url, tier=options.tier)
    loaded, _ = await fetcher.load(page, deadline)
    every = loaded.document.links
    chosen: list[Link] = []
    size = 0
    for link in every[options.offset :][: options.limit]:
        shown = Link(brief(link.text, TEXT_CHARS), link.url)
        size += len(shown.text) + len(shown.url) + len('{"text":"","url":""},')
        if max_chars and chosen and size > max_chars:
            break
        chosen.append(shown)
    notices = list(loaded.notices)
    end = options.offset + len(chosen)
    if not chosen:
        notices.append(f"the page has {len(every) or 'no'} links")
    elif end < len(every):
        notices.append(f"links {options.offset}-{end} of {len(every)}; continue with offset={end}")
    return LinksResult(tuple(chosen), len(every), tuple(notices))
