"""`blowsh crawl` and `blowsh map`."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import Field

from blowsh.crawl.options import CrawlOptions
from blowsh.errors import brief
from blowsh.serve.replies import Reply, compact_json, crawl_reply

if TYPE_CHECKING:
    from blowsh.crawl.crawling import OnPage
    from blowsh.crawl.digest import CrawledPage
    from blowsh.crawl.frontier import Skip
    from blowsh.library.client import Blowsh

SKIPS_SHOWN = 20
NOT_FOR_A_MAP = ("mode", "max_pages", "max_depth", "per_page_max", "since_last")


class CrawlCommandOptions(CrawlOptions):
    out_dir: str | None = Field(None, description="Write <host>/<path>/index.md files here")


async def crawl(blowsh: "Blowsh", given: dict[str, Any], json: bool) -> Reply:
    if given.get("mode") == "map" and "out_dir" not in given:
        return await site_map(blowsh, given, json)
    with _progress_bar() as on_page:
        if folder := given.pop("out_dir", None):
            done = await blowsh.crawl_to_folder(Path(folder), on_page=on_page, **given)
            summary = f"{done.written} pages written to {folder}; stopped at {done.stop}"
            notices = (*_skips(done.skipped), *done.notices)
            return Reply(
                compact_json(asdict(done)) if json else summary,
                notices,
                done.stop == "ThrottledOut",
            )
        result = await blowsh.crawl_once(on_page=on_page, **given)
    failed = result.stop == "ThrottledOut"
    if json:
        return replace(crawl_reply(result), failed=failed)
    text = "\n\n".join(f"<!-- {page.url} -->\n\n{page.markdown}" for page in result.pages)
    notices = (
        *_skips(result.skipped),
        *(n for n in result.notices if not n.startswith("map shows")),
    )
    return Reply(text, (*notices, *_way_on(result.stop, result.resume)), failed)


async def site_map(blowsh: "Blowsh", given: dict[str, Any], json: bool) -> Reply:
    result = await blowsh.crawl_once(**{**given, "mode": "map"})
    notices = (*result.notices, *_way_on(result.stop, result.resume))
    reply = crawl_reply(result) if json else Reply("\n".join(result.map), notices)
    return replace(reply, failed=result.stop == "ThrottledOut")


def _skips(skipped: "tuple[Skip, ...]") -> list[str]:
    lines = [f"skipped {brief(skip.url)}: {skip.reason}" for skip in skipped[:SKIPS_SHOWN]]
    more = len(skipped) - len(lines)
    return [*lines, f"skipped {more} more; --json lists all"] if more else lines


def _way_on(stop: str, token: str | None) -> list[str]:
    return [f"stopped at {stop}; continue with --resume {token}"] if token else []


@contextmanager
def _progress_bar() -> Iterator["OnPage"]:
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn

    columns = (BarColumn(), MofNCompleteColumn(), TextColumn("{task.description}", markup=False))
    shown = sys.stderr.isatty()
    with Progress(*columns, console=Console(stderr=True), transient=True, disable=not shown) as bar:
        task = bar.add_task("", total=None)

        async def on_page(page: "CrawledPage", expected: int) -> None:
            bar.update(task, advance=1, total=expected, description=brief(page.url, 70))

        yield on_page
