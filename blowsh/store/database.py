"""The SQLite file for things that last, shared between processes."""

import asyncio
import logging
import os
import sqlite3
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

logger = logging.getLogger(__name__)
T = TypeVar("T")

LOCK_WAIT_S = 2
# Each step brings the schema one version on. A released step never changes.
MIGRATIONS: tuple[tuple[str, ...], ...] = (
    ("CREATE TABLE crawl_marks (key TEXT PRIMARY KEY, mark BLOB NOT NULL)",),
)
_DAMAGE = ("SQLITE_CORRUPT", "SQLITE_NOTADB")


class Database:
    """A file that is full, read-only or damaged costs a warning, never the call."""

    def __init__(self, data_dir: Path) -> None:
        self._path = data_dir / "blowsh.sqlite3"
        self._connection: sqlite3.Connection | None = None
        self._warned = False
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="database")

    async def run(self, action: Callable[[sqlite3.Connection], T]) -> T | None:
        """Run `action` as one transaction, off the loop. None if the file cannot be used."""
        return await asyncio.get_running_loop().run_in_executor(self._thread, self._attempt, action)

    async def aclose(self) -> None:
        await asyncio.get_running_loop().run_in_executor(self._thread, self._close)
        self._thread.shutdown(wait=False)

    def _attempt(self, action: Callable[[sqlite3.Connection], T]) -> T | None:
        try:
            try:
                return self._transact(action)
            except sqlite3.DatabaseError as error:
                if not getattr(error, "sqlite_errorname", "").startswith(_DAMAGE):
                    raise
                self._set_aside()
                return self._transact(action)
        except (OSError, sqlite3.Error) as error:
            if not self._warned:
                logger.warning("cannot use %s (%s); going on without it", self._path, error)
            self._warned = True
            return None

    def _transact(self, action: Callable[[sqlite3.Connection], T]) -> T:
        self._connection = self._connection or self._open()
        with self._connection:
            return action(self._connection)

    def _open(self) -> sqlite3.Connection:
        self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not self._path.exists():
            os.close(os.open(self._path, os.O_CREAT | os.O_RDWR, 0o600))
        connection = sqlite3.connect(self._path, timeout=LOCK_WAIT_S, isolation_level="IMMEDIATE")
        try:
            connection.execute("PRAGMA journal_mode = WAL")
            connection.execute("PRAGMA synchronous = NORMAL")
            _migrate(connection)
        except BaseException:
            connection.close()
            raise
        return connection

    def _set_aside(self) -> None:
        self._close()
        kept = f"{self._path}.damaged-{time.time_ns()}"
        for suffix in ("", "-wal", "-shm"):
            if (file := Path(f"{self._path}{suffix}")).exists():
                file.rename(kept + suffix)
        logger.warning("%s was damaged and is kept as %s", self._path, kept)

    def _close(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None


def _migrate(connection: sqlite3.Connection) -> None:
    with connection:
        connection.execute("BEGIN IMMEDIATE")
        (version,) = connection.execute("PRAGMA user_version").fetchone()
        if version > len(MIGRATIONS):
            raise sqlite3.OperationalError(f"its format {version} is from a later release")
        for step in MIGRATIONS[version:]:
            for statement in step:
                connection.execute(statement)
        connection.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")
