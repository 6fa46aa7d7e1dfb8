"""The ledger's jobs: one for each study that Orthanc has told of."""

import time
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from .ledger import Ledger


class State(StrEnum):
    QUEUED = "queued"
    ARRIVING = "arriving"
    RUNNING = "running"
    RETRYING = "retrying"
    BLOCKED = "blocked"
    DONE = "done"
    FAILED = "failed"
    SKIPPED = "skipped"
    DELETED = "deleted"


FINISHED = (State.DONE, State.FAILED, State.SKIPPED)


@dataclass(frozen=True)
class Job:
    study: str
    uid: str | None
    state: str
    reason: str | None
    key: str | None  # Of the results, or of the "not analysed" image.
    fingerprint: str | None  # Of the images of its last run.
    due: float | None  # When the worker is to look at the study. None: not until something happens to it.
    updated: float
    backlog: bool  # From the archive, so new studies go first.
    delays: int  # How often it has been put off, whatever the cause.
    failures: int  # How often the study itself was the cause.
    starts: int  # Runs in a row that the worker did not survive.
    asked: int  # How often a person has asked for an analysis.


class Jobs:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger

    def wake(self, studies: Iterable[str]) -> None:
        """Something has happened to these. One that has been put off still waits for its time."""
        self._for_each(
            studies,
            """INSERT INTO jobs (study, due, updated) VALUES (:study, :now, :now)
            ON CONFLICT DO UPDATE SET backlog = 0, due = min(coalesce(due, :now), :now)
            WHERE state NOT IN ('retrying', 'blocked')""",
        )

    def add_backlog(self, studies: Iterable[str]) -> None:
        self._for_each(
            studies,
            "INSERT OR IGNORE INTO jobs (study, due, updated, backlog) VALUES (:study, :now, :now, 1)",
        )

    def ask(self, studies: Iterable[str]) -> None:
        """A person wants these analysed, whatever came of them before."""
        self._for_each(
            studies,
            """INSERT INTO jobs (study, due, updated, asked) VALUES (:study, :now, :now, 1)
            ON CONFLICT DO UPDATE SET state = 'queued', reason = NULL, due = :now, updated = :now,
                backlog = 0, delays = 0, failures = 0, starts = 0, asked = asked + 1""",
        )

    def next(self) -> Job | None:
        """A study that may have brought the worker down goes after the others."""
        rows = self._ledger.run(
            "SELECT * FROM jobs WHERE due <= :now ORDER BY backlog, starts, due LIMIT 1", now=time.time()
        )
        return Job(**rows[0]) if rows else None

    def update(self, job: Job, **columns: object) -> None:
        """Does nothing if a person has asked again since `job` was read: that request stands."""
        if "state" in columns:
            columns["updated"] = time.time()
        changes = ", ".join(f"{name} = :{name}" for name in columns)
        self._ledger.run(
            f"UPDATE jobs SET {changes} WHERE study = :study AND asked = :asked",
            study=job.study,
            asked=job.asked,
            **columns,
        )

    def finish(self, job: Job, state: State, **columns: object) -> None:
        fresh = {"reason": None, "key": None, "fingerprint": None, "delays": 0, "failures": 0, "starts": 0}
        self.update(job, state=state, due=None, **fresh | columns)

    def named(self, name: str) -> list[str]:
        """The studies with this StudyInstanceUID or Orthanc identifier."""
        rows = self._ledger.run("SELECT study FROM jobs WHERE :name IN (uid, study)", name=name.strip())
        return [row["study"] for row in rows]

    def failed(self) -> list[str]:
        """The studies that were not analysed, or whose results could not be forwarded."""
        rows = self._ledger.run(
            """SELECT study FROM jobs WHERE state = 'failed' UNION
            SELECT study FROM deliveries JOIN jobs USING (study, key) WHERE deliveries.state = 'failed'"""
        )
        return [row["study"] for row in rows]

    def listed(self, state: State | None = None, limit: int = -1) -> list[dict[str, Any]]:
        """The latest first, each with how its forwarding stands."""
        return self._ledger.run(
            """SELECT study AS orthanc_id, uid AS study_uid, state, reason, key,
                strftime('%Y-%m-%dT%H:%M:%SZ', updated, 'unixepoch') AS updated,
                (SELECT group_concat(line, '; ') FROM (
                    SELECT destination || ': ' || count(*) || ' series ' || state
                        || coalesce('. ' || max(reason), '') AS line
                    FROM deliveries WHERE study = jobs.study AND key = jobs.key GROUP BY destination, state
                )) AS forwarding
            FROM jobs WHERE :state IS NULL OR state = :state ORDER BY jobs.updated DESC LIMIT :limit""",
            state=state,
            limit=limit,
        )

    def counts(self) -> dict[State, int]:
        rows = self._ledger.run("SELECT state, count(*) AS count FROM jobs GROUP BY state")
        return dict.fromkeys(State, 0) | {State(row["state"]): row["count"] for row in rows}

    def _for_each(self, studies: Iterable[str], statement: str) -> None:
        now = time.time()
        with self._ledger.transaction() as database:
            database.executemany(statement, ({"study": study, "now": now} for study in studies))
