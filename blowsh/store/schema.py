"""The tables of the SQLite file, version by version."""

import sqlite3

# Each step brings the schema one version on. A released step never changes.
MIGRATIONS: tuple[tuple[str, ...], ...] = (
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


def migrate(connection: sqlite3.Connection) -> None:
    if _version(connection) == len(MIGRATIONS):
        return
    with connection:
        connection.execute("BEGIN IMMEDIATE")
        if (version := _version(connection)) > len(MIGRATIONS):
            raise sqlite3.OperationalError(f"its format {version} is from a later release")
        for step in MIGRATIONS[version:]:
            for statement in step:
                connection.execute(statement)
        connection.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")


def _version(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])
