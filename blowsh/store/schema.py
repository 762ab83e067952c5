"""The tables of the SQLite files, version by version."""

import sqlite3

Migrations = tuple[tuple[str, ...], ...]
"""Each step brings a schema one version on. A released step never changes."""

MIGRATIONS: Migrations = (
    ("CREATE TABLE crawl_marks (key TEXT PRIMARY KEY, mark BLOB NOT NULL)",),
    (
        """CREATE TABLE pages (
            id INTEGER PRIMARY KEY, url TEXT NOT NULL UNIQUE, host TEXT NOT NULL,
            title TEXT NOT NULL, fetched_at REAL NOT NULL, bytes INTEGER NOT NULL
        )""",
        "CREATE INDEX pages_by_age ON pages (fetched_at)",
        """CREATE VIRTUAL TABLE page_text USING fts5(
            title, body, tokenize = "porter unicode61 remove_diacritics 2 categories 'L* N* M* Co'"
        )""",
        "CREATE TABLE page_bytes AS SELECT 0 AS bytes",
        """CREATE TRIGGER page_added AFTER INSERT ON pages BEGIN
            UPDATE page_bytes SET bytes = bytes + new.bytes;
        END""",
        """CREATE TRIGGER page_removed AFTER DELETE ON pages BEGIN
            UPDATE page_bytes SET bytes = bytes - old.bytes;
            DELETE FROM page_text WHERE rowid = old.id;
        END""",
        """CREATE TABLE baselines (
            url TEXT NOT NULL, view TEXT NOT NULL, change TEXT NOT NULL,
            checked_at INTEGER NOT NULL, changed_at INTEGER NOT NULL, fingerprint TEXT NOT NULL,
            text TEXT, report TEXT, PRIMARY KEY (url, view)
        )""",
    ),
)
JOB_MIGRATIONS: Migrations = (
    (
        """CREATE TABLE jobs (
            id TEXT PRIMARY KEY, status TEXT NOT NULL, expires_at REAL NOT NULL,
            expected INTEGER NOT NULL, remark TEXT NOT NULL, spec BLOB, checkpoint BLOB
        )""",
        """CREATE TABLE results (
            id INTEGER PRIMARY KEY, job TEXT NOT NULL, url TEXT NOT NULL, result BLOB NOT NULL,
            UNIQUE (job, url)
        )""",
        "CREATE INDEX results_in_order ON results (job, id)",
        """CREATE TABLE failures (
            job TEXT NOT NULL, url TEXT NOT NULL, code TEXT NOT NULL, message TEXT NOT NULL,
            at REAL NOT NULL, PRIMARY KEY (job, url)
        )""",
        """CREATE TRIGGER job_removed AFTER DELETE ON jobs BEGIN
            DELETE FROM results WHERE job = old.id;
            DELETE FROM failures WHERE job = old.id;
        END""",
    ),
)


def migrate(connection: sqlite3.Connection, migrations: Migrations) -> None:
    if _version(connection) == len(migrations):
        return
    with connection:
        connection.execute("BEGIN IMMEDIATE")
        if (version := _version(connection)) > len(migrations):
            raise sqlite3.OperationalError(f"its format {version} is from a later release")
        for step in migrations[version:]:
            for statement in step:
                connection.execute(statement)
        connection.execute(f"PRAGMA user_version = {len(migrations)}")


def _version(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])
