"""The ledger's SQLite file. Each step is committed before the next begins, so a crash can only repeat one."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from ...operators.domain.errors import CadError, UsageError

FILE = "ledger.sqlite"
FORMAT_VERSION = 1
BUSY_TIMEOUT_S = 30

# `study` is Orthanc's identifier, and times are Unix times. Nothing here names a patient.
SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE position (
    id INTEGER PRIMARY KEY CHECK (id = 1), sequence INTEGER, seen_at TEXT, not_before TEXT
);
CREATE TABLE jobs (
    study TEXT PRIMARY KEY, uid TEXT, state TEXT DEFAULT 'queued', reason TEXT, key TEXT, fingerprint TEXT,
    due REAL, updated REAL, backlog INTEGER DEFAULT 0, delays INTEGER DEFAULT 0, failures INTEGER DEFAULT 0,
    starts INTEGER DEFAULT 0, asked INTEGER DEFAULT 0
);
CREATE INDEX jobs_in_turn ON jobs (backlog, starts, due) WHERE due IS NOT NULL;
CREATE INDEX jobs_by_state ON jobs (state);
CREATE TABLE result_sets (
    study TEXT, key TEXT, notice INTEGER, fingerprint TEXT, counts TEXT, stored INTEGER DEFAULT 0,
    PRIMARY KEY (study, key)
);
CREATE TABLE deliveries (
    study TEXT, key TEXT, series_uid TEXT, destination TEXT, state TEXT DEFAULT 'pending', reason TEXT,
    due REAL DEFAULT 0, delays INTEGER DEFAULT 0,
    PRIMARY KEY (study, series_uid, destination)
);
CREATE INDEX deliveries_by_state ON deliveries (state, due);
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""


class LedgerError(CadError):
    """The ledger cannot be read or written, as on a full disk."""


class Ledger:
    """Any thread or process may use it: each transaction has a connection of its own."""

    def __init__(self, state: Path, *, create: bool = False) -> None:
        self.path = state / FILE
        if not create and not self.path.is_file():
            raise UsageError(f"{state} holds no ledger: give the --state folder of `serve`.")
        with self.transaction() as database:
            version = database.execute("PRAGMA user_version").fetchone()[0]
            if version == 0 and create:
                database.executescript(SCHEMA)
            elif version != FORMAT_VERSION:
                raise LedgerError(
                    f"{self.path} has format version {version}, and this software reads {FORMAT_VERSION}."
                )

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self.path, BUSY_TIMEOUT_S)) as database, database:
                database.row_factory = sqlite3.Row
                yield database
        except sqlite3.Error as error:
            raise LedgerError(f"The ledger {self.path} cannot be used: {error}.") from error

    def run(self, statement: str, **values: object) -> list[dict[str, Any]]:
        """One statement as a transaction, and its rows."""
        with self.transaction() as database:
            return [dict(row) for row in database.execute(statement, values)]
