"""Debian's Orthanc for tests, on free ports. It listens everywhere, so it is told to serve only loopback."""

import io
import json
import os
import socket
import subprocess
import time
import zipfile
from pathlib import Path

import httpx
import pydicom

PLUGINS = Path("/usr/share/orthanc/plugins")
DICOMWEB = PLUGINS / "libOrthancDicomWeb.so"
PYTHON = PLUGINS / "libOrthancPython.so"
PLUGIN = {"Plugins": [PYTHON], "PythonScript": Path(__file__).parents[2] / "app/pacs/orthanc_plugin.py"}
USER, PASSWORD = "tester", "correct horse: bättery"
QUICK_DICOM = {**os.environ, "TCP_NODELAY": "1"}


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def eventually(condition, timeout_s=120):
    """The first true value of `condition()`."""
    deadline = time.monotonic() + timeout_s
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)
    return value


class OrthancServer:
    """`with OrthancServer(program("Orthanc"), folder, Plugins=[DICOMWEB]) as orthanc:`.

    Keywords are Orthanc's own settings. With `AuthenticationEnabled=True` it wants USER and PASSWORD.
    `orthanc.http` is a client for it, and `orthanc.url` its address.
    """

    def __init__(self, program, folder, **settings):
        self.program, self.folder = program, Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.dicom_port, http_port = free_port(), free_port()
        self.url = f"http://127.0.0.1:{http_port}"
        self.http = httpx.Client(
            base_url=self.url,
            auth=(USER, PASSWORD),
            timeout=60,
            limits=httpx.Limits(keepalive_expiry=0.5),
            trust_env=False,
        )
        senders = {name.lower(): [name, "127.0.0.1", 104] for name in ("STORESCU", "ORTHANC")}
        self.settings = {
            "StorageDirectory": self.folder / "storage",
            "IndexDirectory": self.folder / "index",
            "HttpPort": http_port,
            "DicomPort": self.dicom_port,
            "RemoteAccessAllowed": False,
            "AuthenticationEnabled": False,
            "RegisteredUsers": {USER: PASSWORD},
            "DicomAlwaysAllowEcho": False,
            "DicomAlwaysAllowStore": False,
            "DicomCheckModalityHost": True,
            "HttpCompressionEnabled": False,
            "SyncStorageArea": False,
            "MaximumStorageCacheSize": 0,
            "StableAge": 1,
            **settings,
            "DicomModalities": senders | settings.get("DicomModalities", {}),
        }

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()
        self.http.close()

    @property
    def modality(self):
        """This server as an entry in another's `DicomModalities`."""
        return ["ORTHANC", "127.0.0.1", self.dicom_port]

    def start(self):
        configuration = self.folder / "orthanc.json"
        configuration.write_text(json.dumps(self.settings, default=str, ensure_ascii=False), encoding="utf-8")
        # The Python plugin embeds the system's Python, which must not find a virtual environment's first.
        environment = QUICK_DICOM | {"PATH": "/usr/bin:/bin", "PYTHONDONTWRITEBYTECODE": "1"}
        with (self.folder / "log").open("ab") as log:
            self.process = subprocess.Popen(
                [self.program, configuration],
                stdout=log,
                stderr=log,
                env=environment,
                restore_signals=False,  # So that a file-size limit is an error to it, as a full disk is.
            )
        eventually(self._answers)

    def _answers(self):
        assert self.process.poll() is None, (self.folder / "log").read_text()
        try:
            return self.http.get("/system").is_success
        except httpx.TransportError:
            return False

    def kill(self):
        self.process.kill()
        self.process.wait()

    def get(self, path):
        return self.http.get(path).raise_for_status().json()

    def upload(self, files):
        """Stores paths or bytes over HTTP, and gives Orthanc's identifier of the last one's study."""
        body = io.BytesIO()
        with zipfile.ZipFile(body, "w") as archive:  # In one request, so that a busy machine makes no pause.
            for number, file in enumerate(files):
                archive.writestr(str(number), file if isinstance(file, bytes) else Path(file).read_bytes())
        return (
            self.http.post("/instances", content=body.getvalue()).raise_for_status().json()[-1]["ParentStudy"]
        )

    def results(self, study):
        """For each series of ours in a study, by UID: its description and the number of its instances."""
        response = self.http.get(f"/studies/{study}/series")
        return {
            tags["SeriesInstanceUID"]: (tags["SeriesDescription"], len(series["Instances"]))
            for series in (response.json() if response.is_success else [])
            if (tags := series["MainDicomTags"]).get("SeriesDescription", "").startswith("RESEARCH")
        }

    def first_image(self, series_uid):
        series = self.http.post("/tools/lookup", content=series_uid).json()[0]["ID"]
        instance = self.get(f"/series/{series}")["Instances"][0]
        return pydicom.dcmread(io.BytesIO(self.http.get(f"/instances/{instance}/file").content))

    def wait_until_stable(self, study):
        eventually(lambda: self.get(f"/studies/{study}")["IsStable"])

    def storescu(self, program, folder):
        command = [program, "-R", "+sd", "+r", "127.0.0.1", str(self.dicom_port), folder]
        subprocess.run(command, check=True, env=QUICK_DICOM)
