"""Takes one job at a time to its end, or puts it off.

Every step can be repeated: the same images give the same key, the same key gives the same UIDs, and what
Orthanc already holds is not stored again.
"""

import logging
import time
from contextlib import suppress

from ...operators.domain.errors import CadError
from ..batch.pool import WorkerLostError
from . import status
from .analysis import Analysis, Outcome
from .backoff import Backoff
from .client import Orthanc, RefusedError, UnavailableError
from .jobs import FINISHED, Job, Jobs, State
from .ledger import Ledger
from .stored_study import StoredStudy

ARRIVING_RECHECK_S = 5  # For a study that an Orthanc, after a restart, never reports as stable.
MAX_STARTS = 20  # Well above what restarts by hand give.
BROUGHT_DOWN = "The worker stopped each time that it had the study."

log = logging.getLogger(__name__)


class Worker:
    def __init__(self, orthanc: Orthanc, ledger: Ledger, analysis: Analysis, backoff: Backoff) -> None:
        self.orthanc, self.jobs, self.analysis, self.backoff = orthanc, Jobs(ledger), analysis, backoff
        self.downloads, self.result_sets = analysis.downloads, analysis.result_sets

    def step(self) -> bool:
        """False if no job is due."""
        if not (job := self.jobs.next()):
            return False
        try:
            self._attend(job)
        except (RefusedError, WorkerLostError) as error:
            self._put_off(job, State.RETRYING, str(error))
        except CadError as error:
            self._put_off(job, State.BLOCKED, str(error))
        except OSError as error:
            self._put_off(job, State.BLOCKED, f"The state folder cannot be written: {error.strerror}.")
        except Exception as error:  # Its message may quote a header.
            reason = f"The worker failed with {type(error).__name__}; please report this."
            self._put_off(job, State.RETRYING, reason)
        return True

    def _attend(self, job: Job) -> None:
        self.result_sets.settle(job.study)
        study = StoredStudy.read(self.orthanc, job.study)
        if study is None:
            self._finish(job, None, Outcome(State.DELETED, "The study was deleted from Orthanc."))
        elif not study.sources or not (job.asked or self.analysis.is_prostate(study)):
            reason = "Its metadata does not name the prostate." if study.sources else "It has no MR images."
            self._finish(job, study, Outcome(State.SKIPPED, reason), unseen=not job.asked)
        elif study.fingerprint == job.fingerprint and job.state in FINISHED:
            self.jobs.update(job, due=None)
        elif study.fingerprint != job.fingerprint and job.failures:  # Other images get attempts of their own.
            self.jobs.update(job, failures=0)
        elif not study.stable:
            self._wait_for(job, study)
        else:
            self._run(job, study)

    def _wait_for(self, job: Job, study: StoredStudy) -> None:
        due = time.time() + ARRIVING_RECHECK_S
        self.jobs.update(job, state=State.ARRIVING, uid=study.uid, due=due)
        if job.state != State.ARRIVING:
            status.publish(self.orthanc, study.id, State.ARRIVING)
        self.downloads.prefetch(study)

    def _run(self, job: Job, study: StoredStudy) -> None:
        self.jobs.update(
            job, state=State.RUNNING, uid=study.uid, fingerprint=study.fingerprint, starts=job.starts + 1
        )
        status.publish(self.orthanc, study.id, State.RUNNING)
        try:
            outcome = self._outcome(job, study)
            if not study.has_changed():
                if outcome.key and outcome.files:
                    notice = outcome.state != State.DONE
                    self.result_sets.store(study, outcome.key, outcome.files, notice=notice)
                self._finish(job, study, outcome)
                return
        except RefusedError:
            if not study.has_changed():
                raise
        # Images came or went meanwhile, so these results are not the study's.
        self.jobs.update(job, state=State.QUEUED, starts=0, due=time.time())

    def _outcome(self, job: Job, study: StoredStudy) -> Outcome:
        tries_left = min(self.backoff.attempts - job.failures, MAX_STARTS - job.starts)
        if tries_left > 0:
            return self.analysis.run(study)
        reason = job.reason if job.failures and job.reason else BROUGHT_DOWN
        if tries_left == 0:
            return self.analysis.not_analysed(study, reason)
        return Outcome(State.FAILED, reason)  # Even the notice has failed.

    def _finish(self, job: Job, study: StoredStudy | None, outcome: Outcome, *, unseen: bool = False) -> None:
        """An `unseen` study is another organ's: nothing is written to it, and its images are not listed."""
        self.downloads.remove(job.study)
        fingerprint = None
        if study and not unseen:
            status.publish(self.orthanc, study.id, outcome.state, outcome.reason)
            fingerprint = study.fingerprint
        uid = study.uid if study else job.uid
        self.jobs.finish(
            job, outcome.state, uid=uid, reason=outcome.reason, key=outcome.key, fingerprint=fingerprint
        )
        say = log.debug if unseen else log.warning if outcome.state == State.FAILED else log.info
        say("%s: %s. %s", uid or job.study, outcome.state, outcome.reason or "The results are stored.")

    def _put_off(self, job: Job, state: State, reason: str) -> None:
        """A study that is `RETRYING` uses up its attempts. A `BLOCKED` one waits as long as it takes."""
        self.downloads.remove(job.study)
        log.warning("%s: %s. %s", job.uid or job.study, state, reason)
        failures, due = job.failures + (state == State.RETRYING), self.backoff.due(job.delays)
        if job.failures >= self.backoff.attempts:
            reason = job.reason or reason  # It is for the notice.
        elif failures == self.backoff.attempts:
            due = time.time()
        self.jobs.update(
            job, state=state, reason=reason, due=due, delays=job.delays + 1, failures=failures, starts=0
        )
        with suppress(UnavailableError):
            status.publish(self.orthanc, job.study, state, reason)
