"""The text of every page that was read, with a full-text index."""

import sqlite3
from dataclasses import dataclass, replace
from functools import partial

from blowsh.content.document import BLOCK_SEPARATOR, Block, Document
from blowsh.errors import FetchError
from blowsh.net import urls
from blowsh.settings import MIB, Settings
from blowsh.store.database import Database
from blowsh.store.fulltext import indexable, passage, phrases, readable

MAX_PAGE_CHARS = 2_000_000
SNIPPET_CHARS = 400
# The index takes about half as much again as the text.
_BYTES_ON_DISK = 1.5
_FILTER = """fetched_at >= :since
    AND (:site = '' OR substr('.' || host, -length(:site) - 1) = '.' || :site)"""
_BEST = f"""
    SELECT id, url, pages.title, fetched_at FROM page_text JOIN pages ON id = page_text.rowid
    WHERE page_text MATCH :query AND {_FILTER}
    ORDER BY bm25(page_text, 5, 1), fetched_at DESC LIMIT :limit
"""
_SNIPPET = """
    SELECT snippet(page_text, 1, '', '', '…', 40) FROM page_text
    WHERE page_text MATCH ? AND rowid = ?
"""
# For a query of symbols alone, which the index has no words for.
_VERBATIM = f"""
    SELECT url, pages.title, substr(body, max(instr(body, :query) - 100, 1), 250), fetched_at
    FROM pages JOIN page_text ON id = page_text.rowid
    WHERE {_FILTER} AND instr(body, :query) ORDER BY fetched_at DESC LIMIT :limit
"""


@dataclass(frozen=True, slots=True)
class LocalHit:
    url: str
    title: str
    snippet: str
    fetched_at: int
    """UTC epoch milliseconds."""


@dataclass(frozen=True, slots=True)
class LocalResult:
    hits: tuple[LocalHit, ...]
    notices: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class StoredPage:
    url: str
    fetched_at: float
    document: Document
    is_main_content: bool


class Pages:
    def __init__(self, settings: Settings, database: Database) -> None:
        self._enabled = settings.blowsh_store
        self._max_bytes = settings.blowsh_store_max_mb * MIB
        self._database = database

    async def keep(self, page: StoredPage) -> None:
        if self._enabled:
            document = page.document
            whole = "" if page.is_main_content else document.page_text
            text = whole[:MAX_PAGE_CHARS] or _opening(document)
            # Only this much waits in memory for its turn.
            slim = Document(document.title, (Block("raw", text),), document.form)
            await self._database.run_later(partial(self._write, replace(page, document=slim)))

    async def search(self, query: str, site: str, since: float, limit: int) -> LocalResult:
        if not self._enabled:
            hint = "Use search_web; the operator can set BLOWSH_STORE=true"
            raise FetchError("store_unavailable", "the local store is switched off", hint)
        filters = {"site": site, "since": since, "limit": limit}
        return await self._database.demand(partial(_search, query, filters))

    async def clear(self) -> int:
        def delete(connection: sqlite3.Connection) -> int:
            count = connection.execute("DELETE FROM pages").rowcount
            connection.execute("INSERT INTO page_text (page_text) VALUES ('rebuild')")
            return count

        count = await self._database.demand(delete)
        await self._database.compact()
        return count

    def _write(self, page: StoredPage, connection: sqlite3.Connection) -> None:
        document = page.document
        body = indexable(document.text, is_markdown=document.form == "markdown")
        size = round(len(body.encode()) * _BYTES_ON_DISK) + len(page.url) * 2 + 200
        title = document.title[:300]
        if size > self._max_bytes:
            return
        connection.execute("DELETE FROM pages WHERE url = ?", (page.url,))
        while (
            connection.execute("SELECT bytes FROM page_bytes").fetchone()[0]
            > self._max_bytes - size
        ):
            connection.execute(
                "DELETE FROM pages WHERE id = (SELECT id FROM pages ORDER BY fetched_at LIMIT 1)"
            )
        row = (page.url, urls.endpoint(page.url)[0], title, page.fetched_at, size)
        added = connection.execute("INSERT INTO pages VALUES (NULL, ?, ?, ?, ?, ?)", row)
        connection.execute(
            "INSERT INTO page_text (rowid, title, body) VALUES (?, ?, ?)",
            (added.lastrowid, indexable(title, is_markdown=False), body),
        )


def _opening(document: Document) -> str:
    pieces, room = [], MAX_PAGE_CHARS
    for block in document.blocks:
        pieces.append(block.text[:room])
        if not (room := room - len(pieces[-1])):
            break
    return BLOCK_SEPARATOR.join(pieces)


def _search(query: str, filters: dict[str, object], connection: sqlite3.Connection) -> LocalResult:
    wanted = phrases(query)
    notices: tuple[str, ...] = ()
    if wanted:
        rows = _ranked(connection, wanted, " ", filters)
        if not rows and len(wanted) > 1:
            rows = _ranked(connection, wanted, " OR ", filters)
            notices = ("no stored page has all the words; these have some",)
    else:
        verbatim = {"query": indexable(query, is_markdown=False), **filters}
        rows = connection.execute(_VERBATIM, verbatim).fetchall()
    if not rows:
        (count,) = connection.execute("SELECT count(*) FROM pages").fetchone()
        notices = (f"none of the {count} pages read so far matches; search_web searches the web",)
    hits = (
        LocalHit(url, title, readable(snippet)[:SNIPPET_CHARS], round(fetched_at * 1000))
        for url, title, snippet, fetched_at in rows
    )
    return LocalResult(tuple(hits), notices)


def _ranked(
    connection: sqlite3.Connection, wanted: list[str], joint: str, filters: dict[str, object]
) -> list[tuple[str, str, str, float]]:
    """Each phrase goes in as an FTS5 string, so that nothing in it is read as an operator."""

    def snippet(number: int) -> str:
        (body,) = connection.execute(
            "SELECT body FROM page_text WHERE rowid = ?", (number,)
        ).fetchone()
        # SQLite's own is exact, but takes longer than the search itself.
        return passage(body, wanted) or connection.execute(_SNIPPET, (query, number)).fetchone()[0]

    query = joint.join('"' + phrase.replace('"', '""') + '"' for phrase in wanted)
    best = connection.execute(_BEST, {"query": query, **filters}).fetchall()
    return [(url, title, snippet(number), fetched_at) for number, url, title, fetched_at in best]
