"""Has Orthanc send stored results on to other archives.

Each series goes by itself, so an archive that refuses a segmentation still gets the report.
"""

import json
import logging
import time
from typing import Any

from .backoff import Backoff
from .client import Orthanc, RefusedError, UnavailableError
from .ledger import Ledger
from .stored_study import StoredStudy

ATTEMPTS = 100  # About a day, at the longest delay.

log = logging.getLogger(__name__)


class Forwarder:
    """For one destination, so that one that is down holds up no other."""

    def __init__(self, orthanc: Orthanc, ledger: Ledger, destination: str, backoff: Backoff) -> None:
        self._orthanc, self._ledger, self._destination, self._backoff = orthanc, ledger, destination, backoff

    def step(self) -> bool:
        """Sends one series. False if none is due."""
        rows = self._ledger.run(
            """SELECT deliveries.*, counts, stored FROM deliveries LEFT JOIN result_sets USING (study, key)
            WHERE state = 'pending' AND destination = :destination AND due <= :now AND stored IS NOT 0
            ORDER BY due, deliveries.rowid LIMIT 1""",
            destination=self._destination,
            now=time.time(),
        )
        if not rows:
            return False
        delivery = rows[0]
        study = StoredStudy.read(self._orthanc, delivery["study"])
        if study and delivery["stored"] and study.holds(json.loads(delivery["counts"])):
            self._send(study, delivery)
        else:
            self._record(delivery, "dropped", "The results are no longer whole in Orthanc.")
        return True

    def _send(self, study: StoredStudy, delivery: dict[str, Any]) -> None:
        series = [series.id for series in study.series if series.uid == delivery["series_uid"]]
        try:
            self._orthanc.call(
                "POST",
                f"/modalities/{self._destination}/store",
                json={"Resources": series, "Synchronous": True},
            )
        except (RefusedError, UnavailableError) as error:
            log.warning("%s: a series was not sent to %s. %s", study.uid, self._destination, error)
            self._record(delivery, "pending" if delivery["delays"] + 1 < ATTEMPTS else "failed", str(error))
        else:
            self._record(delivery, "sent")

    def _record(self, delivery: dict[str, Any], state: str, reason: str | None = None) -> None:
        self._ledger.run(
            """UPDATE deliveries SET state = :state, reason = :reason, due = :due, delays = delays + 1
            WHERE study = :study AND series_uid = :series_uid AND destination = :destination""",
            **delivery | {"state": state, "reason": reason, "due": self._backoff.due(delivery["delays"])},
        )
