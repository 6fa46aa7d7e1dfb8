"""The PACS worker for tests: as its own process, or in parts in this one with a stand-in for the analysis."""

import io
import os
import subprocess
import sys
import threading
from pathlib import Path

import httpx
import pydicom
from pydicom.uid import ExplicitVRLittleEndian, MRImageStorage, generate_uid

from prostate_cad.app.pacs.analysis import Analysis
from prostate_cad.app.pacs.backoff import Backoff
from prostate_cad.app.pacs.changes import Changes
from prostate_cad.app.pacs.client import Orthanc
from prostate_cad.app.pacs.downloads import Downloads
from prostate_cad.app.pacs.forward import Forwarder
from prostate_cad.app.pacs.jobs import Jobs
from prostate_cad.app.pacs.ledger import Ledger
from prostate_cad.app.pacs.result_sets import ResultSets
from prostate_cad.app.pacs.worker import Worker
from prostate_cad.app.settings import Settings
from prostate_cad.operators.domain.key import digest
from prostate_cad.operators.domain.own_objects import MANUFACTURER
from prostate_cad.operators.domain.result import Result

from .orthanc import PASSWORD, USER, eventually, free_port

COMMAND = Path(sys.executable).with_name("prostate-cad")
NAME, PATIENT_ID = "Müller^Σωκράτης", "SECRET-4711"
WHOLE_SET = [("RESEARCH map", 1), ("RESEARCH overlay", 3), ("RESEARCH report", 1)]


def instance(study_uid, series_uid, number, **tags):
    """The bytes of a DICOM object with no pixels."""
    image = pydicom.Dataset()
    image.update({"SpecificCharacterSet": "ISO_IR 192", "PatientName": NAME, "PatientID": PATIENT_ID} | tags)
    image.SOPClassUID = tags.get("SOPClassUID", MRImageStorage)
    image.StudyInstanceUID, image.SeriesInstanceUID = study_uid, series_uid
    image.SOPInstanceUID = generate_uid(entropy_srcs=[series_uid, str(number)])
    image.ensure_file_meta()
    image.file_meta.TransferSyntaxUID = ExplicitVRLittleEndian
    image.save_as(file := io.BytesIO(), enforce_file_format=True)
    return file.getvalue()


def tiny_series(study_uid, description="t2", **tags):
    tags = {"Modality": "MR", "BodyPartExamined": "PROSTATE", "SeriesDescription": description} | tags
    series_uid = generate_uid(entropy_srcs=[study_uid, description])
    return [instance(study_uid, series_uid, number, **tags) for number in range(2)]


class StandInPool:
    """Like the graph, it needs a series "t2" and ignores a "localiser". Set `during` to interfere."""

    def __init__(self):
        self.requests, self.during, self.tags = [], lambda: None, {}

    def analyse(self, request, output, on_stage):
        self.requests.append(request)
        self.during()
        uid, headers = request.files.uid, [pydicom.dcmread(path) for path in output.parent.glob("images/*")]
        if "t2" not in {header.SeriesDescription for header in headers}:
            return Result(status="failed", reason="There is no T2w.", study_uid=uid)
        key = digest(sorted(h.SOPInstanceUID for h in headers if h.SeriesDescription != "localiser"))
        (output / uid).mkdir()
        for description, count in WHOLE_SET:
            tags = {"Modality": "MR", "Manufacturer": MANUFACTURER, "SeriesDescription": description}
            tags |= self.tags.get(description, {})
            for number in range(count):
                made = instance(uid, generate_uid(entropy_srcs=[key, description]), number, **tags)
                (output / uid / f"{description}-{number}.dcm").write_bytes(made)
        return Result(status="ok", study_uid=uid, key=key)


class Rig:
    """The worker's parts, turned by hand. A second one on the same folder is the worker after a restart."""

    def __init__(self, server, state, destinations=(), backoff=Backoff(first_delay_s=0.05)):  # noqa: B008
        state.mkdir(exist_ok=True)
        self.server, self.state, self.pool = server, state, StandInPool()
        self.orthanc, self.ledger = Orthanc(server.url, (USER, PASSWORD)), Ledger(state, create=True)
        self.jobs, self.changes = Jobs(self.ledger), Changes(self.orthanc, self.ledger)
        downloads = Downloads(state / "temporary")
        downloads.remove()
        result_sets = ResultSets(self.orthanc, self.ledger, list(destinations))
        analysis = Analysis(self.pool, Settings(), downloads, result_sets)
        self.worker = Worker(self.orthanc, self.ledger, analysis, backoff)
        self.forwarders = [Forwarder(self.orthanc, self.ledger, name, backoff) for name in destinations]
        self.changes.start()

    def job(self, study):
        return next((job for job in self.jobs.listed() if job["orthanc_id"] == study), {})

    def turn(self):
        self.changes.follow()
        return [part.step() for part in (self.worker, *self.forwarders)]

    def until(self, condition):
        eventually(lambda: self.turn() and condition())

    def until_idle(self):
        """Until every study is stable, and nothing is left to do, now or later."""

        def idle():
            studies = self.server.get("/studies?expand")
            self.turn()
            waiting = self.ledger.run(
                "SELECT 1 FROM jobs WHERE due UNION SELECT 1 FROM deliveries WHERE state = 'pending'"
            )
            return (
                not waiting
                and studies == self.server.get("/studies?expand")
                and all(s["IsStable"] for s in studies)
            )

        eventually(idle)

    def leftovers(self):
        return [path for path in (self.state / "temporary").rglob("*") if path.is_file()]


class Serve:
    """`with Serve(server, state, "--forward", "pacs") as worker:` runs `prostate-cad serve`."""

    def __init__(self, server, state, *options, prefix=(), **environment):
        self.state, self.lines, port = state, [], free_port()
        self.on_line = lambda line: None
        self.monitor = f"http://127.0.0.1:{port}"
        self.command = [*prefix, COMMAND, "serve", "--orthanc", server.url, "--state", state]
        self.command += ["--monitor", str(port), "--retry-delay", "0.2", "--verbose", *options]
        credentials = {"PROSTATE_CAD_ORTHANC_USER": USER, "PROSTATE_CAD_ORTHANC_PASSWORD": PASSWORD}
        self.environment = os.environ | credentials | environment

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()
        print(self.log)

    def launch(self):
        self.process = subprocess.Popen(self.command, env=self.environment, stderr=subprocess.PIPE, text=True)
        self.reader = threading.Thread(target=self._read, args=[self.process.stderr])
        self.reader.start()

    def start(self):
        before = self.log.count("Following")
        self.launch()
        self.until(lambda: self.log.count("Following") > before or self.process.poll() is not None)

    def _read(self, stream):
        with stream:
            for line in stream:
                self.lines.append(line)
                self.on_line(line)

    def kill(self):
        self.process.kill()
        self.exit_code()

    def exit_code(self):
        code = self.process.wait(120)
        self.reader.join()
        return code

    def until(self, condition):
        return eventually(condition, timeout_s=600)

    @property
    def log(self):
        return "".join(self.lines)

    def get(self, path):
        return httpx.get(self.monitor + path, trust_env=False, verify=False, timeout=60)

    def job(self, study):
        return next((job for job in Jobs(Ledger(self.state)).listed() if job["orthanc_id"] == study), {})

    def finished(self, study):
        """The job, once it has an outcome."""

        def outcome():
            assert self.process.poll() is None, self.log
            job = self.job(study)
            return job.get("state") in ("done", "failed", "skipped", "deleted") and job

        return self.until(outcome)

    def leftovers(self):
        return [path for path in self.state.glob("*/**/*") if path.is_file()]
