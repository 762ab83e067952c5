"""How a result is put into words, for MCP and the command line alike."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from blowsh.crawl.result import CrawlResult
    from blowsh.fetch.batch import BatchItem
    from blowsh.fetch.links import LinksResult
    from blowsh.search.searching import SearchResult

NOTICE_PREFIX = "[blowsh] "


@dataclass(frozen=True, slots=True)
class Reply:
    payload: str
    notices: tuple[str, ...] = ()
    failed: bool = False
    """Part of the work failed, which a command shows in its exit status."""


def batch_reply(items: "list[BatchItem]") -> Reply:
    rows: list[dict[str, object]] = []
    notices = []
    for number, item in enumerate(items, 1):
        if item.result is None:
            rows.append({"url": item.url, "ok": False, "error": str(item.error)})
            continue
        rows.append({"url": item.url, "ok": True, "content": item.result.content})
        if item.result.next_offset:
            rows[-1]["next_offset"] = item.result.next_offset
        notices += [f"item {number}: {notice}" for notice in item.result.notices]
    if any("next_offset" in row for row in rows):
        notices.append("continue a cut item with fetch_web, its offset and the same options")
    return Reply(compact_json(rows), tuple(notices))


def links_reply(result: "LinksResult") -> Reply:
    return Reply(compact_json([asdict(link) for link in result.links]), result.notices)


def search_reply(result: "SearchResult") -> Reply:
    return Reply(compact_json([asdict(hit) for hit in result.hits]), result.notices)


def crawl_reply(result: "CrawlResult") -> Reply:
    fields = asdict(result)
    notices = fields.pop("notices")
    return Reply(compact_json(fields), notices)


def notice_lines(notices: Iterable[str]) -> str:
    return "\n".join(NOTICE_PREFIX + notice for notice in notices)


def compact_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def valid_unicode(text: str) -> str:
    """Replace lone surrogates, which JSON can carry in but UTF-8 cannot carry out."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
