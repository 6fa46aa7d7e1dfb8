"""Follows Orthanc's log of changes, and wakes the job of each study that it mentions.

New instances count as well as stable studies, since an Orthanc that restarts never reports as stable the
studies that were arriving.
"""

import logging
import time
from contextlib import suppress
from typing import Any

from . import status
from .client import Orthanc, RefusedError
from .jobs import Jobs
from .ledger import Ledger

PAGE = 1000

log = logging.getLogger(__name__)


class Changes:
    def __init__(self, orthanc: Orthanc, ledger: Ledger) -> None:
        self._orthanc, self._ledger, self._jobs = orthanc, ledger, Jobs(ledger)
        self._wakes = ""
        self._standing: set[str] = set()  # Studies whose request cannot be removed, and is answered once.

    def start(self, *, backfill: bool = False) -> None:
        """A new ledger starts from the present."""
        if not self._ledger.run("SELECT * FROM position"):
            last = self._orthanc.get("/changes?last")
            self._move(last["Last"], max((change["Date"] for change in last["Changes"]), default=""), "")
        if backfill:
            self._jobs.add_backlog(self._orthanc.get("/studies"))

    def follow(self) -> None:
        """Reads on to the end. The position moves only after the jobs are in the ledger."""
        seen: set[str] = set()
        while True:
            position = self._ledger.run("SELECT * FROM position")[0]
            page = self._orthanc.get("/changes", since=position["sequence"], limit=PAGE)
            if page["Last"] < position["sequence"]:
                log.warning("Orthanc's database was replaced: reading its changes since the last one seen.")
                self._move(0, position["seen_at"], position["seen_at"])
                continue
            if not page["Changes"]:
                return
            self._note(
                [change for change in page["Changes"] if change["Date"] >= position["not_before"]], seen
            )
            self._move(
                page["Last"], page["Changes"][-1]["Date"], "" if page["Done"] else position["not_before"]
            )
            if page["Done"]:
                return

    def wait(self, seconds: float) -> None:
        """The plugin, if Orthanc has it, ends the wait as soon as there is work."""
        with suppress(RefusedError):
            self._wakes = self._orthanc.get("/prostate-cad/wake", seen=self._wakes, timeout=seconds)["wakes"]
            return
        time.sleep(seconds)

    def _note(self, changes: list[dict[str, Any]], seen: set[str]) -> None:
        studies, annotated = [], set()
        for change in changes:
            match change["ChangeType"], change["ResourceType"]:
                case "StableStudy", _:
                    studies.append(change["ID"])
                case "UpdatedMetadata", "Study":
                    annotated.add(change["ID"])
                case "NewInstance", _ if change["ID"] not in seen:
                    if study := self._orthanc.find(f"/instances/{change['ID']}/study"):
                        studies.append(study["ID"])
                        for series in self._orthanc.find(f"/studies/{study['ID']}/series") or []:
                            seen.update(series["Instances"])
        self._jobs.wake(studies)
        for study in annotated - self._standing:
            if status.is_requested(self._orthanc, study):
                self._jobs.ask([study])
                if not status.acknowledge(self._orthanc, study):
                    self._standing.add(study)

    def _move(self, sequence: int, seen_at: str, not_before: str) -> None:
        self._ledger.run(
            "REPLACE INTO position VALUES (1, :sequence, :seen_at, :not_before)",
            sequence=sequence,
            seen_at=seen_at,
            not_before=not_before,
        )
