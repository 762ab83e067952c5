"""The routes for what Firecrawl does not have. They take the tools' arguments."""

from dataclasses import asdict
from typing import Any

from blowsh import __version__
from blowsh.fetch.options import DataOptions, FeedOptions, FetchOptions
from blowsh.search.options import LocalSearchOptions
from blowsh.serve.http.access import HEALTH_PATH
from blowsh.serve.http.calls import Call, Route
from blowsh.serve.http.envelopes import Body, warning
from blowsh.serve.replies import csv_reply


async def _health(_: Call) -> Body:
    return {"status": "ok", "version": __version__}


async def _feed(call: Call) -> Body:
    return _with_warning(asdict(await call.blowsh.read_feed(**await call.arguments(FeedOptions))))


async def _extract_data(call: Call) -> Body:
    given = await call.arguments(DataOptions)
    as_csv = given.pop("csv", False)
    result = await call.blowsh.extract_data(**given)
    if as_csv:
        reply = csv_reply(result)
        return {"data": {"csv": reply.payload}, "warning": warning(*reply.notices)}
    return {"data": asdict(result.data), "warning": warning(*result.notices)}


async def _watch(call: Call) -> Body:
    given: dict[str, Any] = await call.arguments(FetchOptions) | {"since_last": True}
    result = await call.blowsh.fetch(**given)
    return _with_warning(asdict(result))


async def _watches(call: Call) -> Body:
    return {"data": [asdict(watch) for watch in await call.blowsh.watches()]}


async def _local_search(call: Call) -> Body:
    result = await call.blowsh.search_local(**await call.arguments(LocalSearchOptions))
    return {"data": [asdict(hit) for hit in result.hits], "warning": warning(*result.notices)}


def _with_warning(fields: dict[str, Any]) -> Body:
    return {"warning": warning(*fields.pop("notices")), "data": fields}


ROUTES = (
    Route("GET", HEALTH_PATH, "Whether the server is up; needs no key", _health),
    Route("POST", "/v2/feed", "A feed's items", _feed, FeedOptions),
    Route("POST", "/v2/extract-data", "A page's structured data", _extract_data, DataOptions),
    Route("POST", "/v2/watch", "How a page has changed since the last check", _watch, FetchOptions),
    Route("GET", "/v2/watches", "The watched pages", _watches),
    Route("POST", "/v2/local-search", "Search stored pages", _local_search, LocalSearchOptions),
)
