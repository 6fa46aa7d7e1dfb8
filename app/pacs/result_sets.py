"""Puts a set of results in Orthanc, whole or not at all.

A set is in the ledger before its first byte is sent. It counts as stored only once Orthanc is seen to hold
all of it, beside the very images that it was made from. Any other is withdrawn.
"""

import json
from collections import Counter
from collections.abc import Sequence
from io import BytesIO
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import pydicom

from .client import Orthanc, RefusedError, UnavailableError
from .ledger import Ledger
from .stored_study import StoredStudy


class ResultSets:
    def __init__(self, orthanc: Orthanc, ledger: Ledger, destinations: list[str]) -> None:
        self._orthanc, self._ledger, self._destinations = orthanc, ledger, destinations

    def store(self, study: StoredStudy, key: str, files: Sequence[Path], *, notice: bool = False) -> None:
        """Makes these files the study's present results. `notice` marks a "not analysed" image."""
        headers = (pydicom.dcmread(path, specific_tags=["SeriesInstanceUID"]) for path in files)
        counts = Counter(str(header.SeriesInstanceUID) for header in headers)
        self._ledger.run(
            """INSERT INTO result_sets (study, key, notice, fingerprint, counts)
            VALUES (:study, :key, :notice, :fingerprint, :counts)
            ON CONFLICT DO UPDATE SET fingerprint = :fingerprint, stored = stored AND :held""",
            study=study.id,
            key=key,
            notice=notice,
            fingerprint=study.fingerprint,
            counts=json.dumps(counts),
            held=study.holds(counts),
        )
        try:
            if not study.holds(counts):
                self._upload(study.id, files)
        finally:
            self.settle(study.id)
        if key not in {row["key"] for row in self._sets(study.id)}:
            raise RefusedError("Orthanc did not keep all of the results; its filters may refuse some.")
        self._confirm(study.id, key)
        # A notice is out of date now. So is a later set, which names this one as replaced, if the images or
        # settings have gone back to what they were.
        self._ledger.run(
            """UPDATE result_sets SET stored = 0, fingerprint = NULL WHERE study = :study AND key != :key
            AND (notice OR rowid > (SELECT rowid FROM result_sets WHERE study = :study AND key = :key))""",
            study=study.id,
            key=key,
        )
        self.settle(study.id)

    def settle(self, study_id: str) -> None:
        """Confirms or withdraws each set that is not known to be stored."""
        for row in self._sets(study_id):
            if row["stored"]:
                continue
            study, counts = StoredStudy.read(self._orthanc, study_id), json.loads(row["counts"])
            if study and study.holds(counts) and study.fingerprint == row["fingerprint"]:
                self._confirm(study_id, row["key"])
                continue
            for series in study.results if study else ():
                if series.uid in counts:
                    self._orthanc.optional("DELETE", f"/series/{series.id}")
            self._ledger.run(
                "DELETE FROM result_sets WHERE study = :study AND key = :key", study=study_id, key=row["key"]
            )

    def notices(self, study_id: str) -> set[str]:
        """The SeriesInstanceUIDs of the study's "not analysed" images."""
        return {uid for row in self._sets(study_id) if row["notice"] for uid in json.loads(row["counts"])}

    def _sets(self, study_id: str) -> list[dict[str, Any]]:
        return self._ledger.run("SELECT * FROM result_sets WHERE study = :study", study=study_id)

    def _upload(self, study_id: str, files: Sequence[Path]) -> None:
        """As one ZIP, which Orthanc stores only once it has all of it: a killed worker leaves no half set."""
        body = BytesIO()
        with ZipFile(body, "w") as archive:
            for path in files:
                archive.write(path, path.name)
        try:
            stored = self._orthanc.call("POST", "/instances", content=body.getvalue()).json()
        except RefusedError as error:
            if error.status == 500:  # How Orthanc reports a full disk.
                raise UnavailableError(str(error)) from error
            raise
        for instance in stored:
            if instance["Status"] == "Success" and instance["ParentStudy"] != study_id:
                # Orthanc read the patient ID otherwise than the images', and filed it under another patient.
                self._orthanc.optional("DELETE", f"/instances/{instance['ID']}")

    def _confirm(self, study_id: str, key: str) -> None:
        """In one transaction, so that a stored set is never without its deliveries."""
        this = {"study": study_id, "key": key}
        with self._ledger.transaction() as database:
            database.execute("UPDATE result_sets SET stored = 1 WHERE study = :study AND key = :key", this)
            database.executemany(
                """INSERT INTO deliveries (study, key, series_uid, destination)
                SELECT study, :key, series.key, :destination FROM result_sets, json_each(counts) AS series
                WHERE study = :study AND result_sets.key = :key
                ON CONFLICT DO UPDATE SET state = 'pending', due = 0, delays = 0 WHERE state != 'sent'""",
                [this | {"destination": name} for name in self._destinations],
            )
