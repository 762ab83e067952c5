"""What each command asks of the library, and how it prints the result."""

import sys
from dataclasses import asdict, replace
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

from pydantic import Field

from blowsh.arguments import Arguments
from blowsh.content.limits import MAX_LINKS
from blowsh.errors import FetchError
from blowsh.fetch.options import MAX_FEED_ITEMS, Selector
from blowsh.serve import replies
from blowsh.serve.replies import Reply, compact_json

if TYPE_CHECKING:
    from blowsh.library.client import Blowsh


class WatchOptions(Arguments):
    url: str | None = Field(None, description="The page to check")
    selector: Selector = None
    section: str | None = Field(None, description="Watch only this heading's content")
    list: bool = Field(False, description="Instead, show every watched page")
    forget: bool = Field(False, description="Instead, drop the page's stored copies")


class ClearOptions(Arguments):
    baselines: bool = Field(False, description="Also what since_last and watch compare with")


async def fetch(blowsh: "Blowsh", given: dict[str, Any], json: bool) -> Reply:
    return replies.page_reply(await blowsh.fetch(**given), as_json=json)


async def batch(blowsh: "Blowsh", given: dict[str, Any], json: bool) -> Reply:
    items = await blowsh.fetch_batch(**given)
    return replace(replies.batch_reply(items), failed=any(item.error for item in items))


async def links(blowsh: "Blowsh", given: dict[str, Any], json: bool) -> Reply:
    result = await blowsh.links(**{"limit": MAX_LINKS, **given})
    lines = "\n".join(f"{link.url}\t{link.text}" for link in result.links)
    return replies.links_reply(result) if json else Reply(lines, result.notices)


async def search(blowsh: "Blowsh", given: dict[str, Any], json: bool) -> Reply:
    result = await blowsh.search(**given)
    entries = (
        f"{number}. {hit.title}\n{hit.url} ({', '.join(hit.engines)})\n{hit.snippet}".rstrip()
        for number, hit in enumerate(result.hits, 1)
    )
    return replies.search_reply(result) if json else Reply("\n\n".join(entries), result.notices)


async def screenshot(blowsh: "Blowsh", given: dict[str, Any], _json: bool) -> Reply:
    return replies.screenshot_reply(await blowsh.screenshot(**given))


async def execute_js(blowsh: "Blowsh", given: dict[str, Any], _json: bool) -> Reply:
    return replies.script_reply(await blowsh.execute_js(**given))


async def extract(blowsh: "Blowsh", given: dict[str, Any], _json: bool) -> Reply:
    as_csv = given.pop("csv", False)
    result = await blowsh.extract_data(**given)
    return replies.csv_reply(result) if as_csv else replies.data_reply(result)


async def feed(blowsh: "Blowsh", given: dict[str, Any], json: bool) -> Reply:
    result = await blowsh.read_feed(**{"limit": MAX_FEED_ITEMS, **given})
    entries = (
        "\n".join(filter(None, (item.title, item.url, item.published, item.summary)))
        for item in result.items
    )
    return replies.feed_reply(result) if json else Reply("\n\n".join(entries), result.notices)


async def convert(blowsh: "Blowsh", given: dict[str, Any], json: bool) -> Reply:
    data = sys.stdin.buffer.read() if given.get("path") == "-" else None
    return replies.page_reply(await blowsh.convert(data=data, **given), as_json=json)


async def search_local(blowsh: "Blowsh", given: dict[str, Any], json: bool) -> Reply:
    result = await blowsh.search_local(**given)
    entries = (f"{hit.title}\n{hit.url}\n{hit.snippet}".lstrip() for hit in result.hits)
    return replies.search_reply(result) if json else Reply("\n\n".join(entries), result.notices)


async def watch(blowsh: "Blowsh", given: dict[str, Any], json: bool) -> Reply:
    wants_list, forgets = given.pop("list", False), given.pop("forget", False)
    if wants_list == ("url" in given):
        raise FetchError("invalid_argument", "give either an address or --list", "See --help")
    if forgets and not wants_list:
        count = await blowsh.forget(given["url"])
        return Reply(compact_json({"forgotten": count}) if json else f"{count} forgotten")
    if not wants_list:
        return replies.page_reply(await blowsh.fetch(**given, since_last=True), as_json=json)
    watches = await blowsh.watches()
    lines = (
        f"{datetime.fromtimestamp(each.checked_at / 1000, UTC):%Y-%m-%dT%H:%MZ}\t{each.change}\t"
        f"{each.url}\t{each.view}".removesuffix("\t{}")
        for each in watches
    )
    return Reply(compact_json([asdict(each) for each in watches]) if json else "\n".join(lines))


async def clear(blowsh: "Blowsh", given: dict[str, Any], json: bool) -> Reply:
    count = await blowsh.clear(**given)
    return Reply(compact_json({"removed": count}) if json else f"{count} stored pages removed")
