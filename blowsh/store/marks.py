"""How each page stood when a crawl last returned it."""

import json
import sqlite3
import zlib
from collections.abc import Mapping
from dataclasses import dataclass

from blowsh.content.document import Link
from blowsh.store.database import Database


@dataclass(frozen=True, slots=True)
class Mark:
    url: str
    fingerprint: str
    validators: tuple[tuple[str, str], ...]
    """The headers that make the next request conditional."""
    links: tuple[Link, ...]


class Marks:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def get(self, key: str) -> Mark | None:
        def read(connection: sqlite3.Connection) -> Mark | None:
            row = connection.execute(
                "SELECT mark FROM crawl_marks WHERE key = ?", (key,)
            ).fetchone()
            return _decode(row[0]) if row else None

        return await self._database.run(read)

    async def put(self, marks: Mapping[str, Mark]) -> bool:
        def write(connection: sqlite3.Connection) -> bool:
            rows = [(key, _encode(mark)) for key, mark in marks.items()]
            connection.executemany("INSERT OR REPLACE INTO crawl_marks VALUES (?, ?)", rows)
            return True

        return bool(await self._database.run(write))


def _encode(mark: Mark) -> bytes:
    links = [(link.text, link.url) for link in mark.links]
    return zlib.compress(
        json.dumps([mark.url, mark.fingerprint, mark.validators, links]).encode(), 1
    )


def _decode(stored: bytes) -> Mark | None:
    try:
        url, fingerprint, validators, links = json.loads(zlib.decompress(stored))
    except (TypeError, ValueError, zlib.error):
        return None
    return Mark(
        url, fingerprint, tuple(map(tuple, validators)), tuple(Link(*pair) for pair in links)
    )
