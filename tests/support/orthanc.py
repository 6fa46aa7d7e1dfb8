"""Debian's Orthanc for tests, on free ports. It listens on every address, so it is told to serve only loopback."""

import json
import os
import socket
import subprocess
import time
from pathlib import Path

import httpx

PLUGINS = Path("/usr/share/orthanc/plugins")
DICOMWEB = PLUGINS / "libOrthancDicomWeb.so"
PYTHON = PLUGINS / "libOrthancPython.so"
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
        self.http = httpx.Client(base_url=self.url, auth=(USER, PASSWORD), timeout=60, trust_env=False)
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
                [self.program, configuration], stdout=log, stderr=log, env=environment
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

    def upload(self, paths):
        """Stores files over HTTP, and gives Orthanc's identifier of the last one's study."""
        for path in paths:
            stored = self.http.post("/instances", content=Path(path).read_bytes()).raise_for_status().json()
        return stored["ParentStudy"]

    def storescu(self, program, folder):
        command = [program, "-R", "+sd", "+r", "127.0.0.1", str(self.dicom_port), folder]
        subprocess.run(command, check=True, env=QUICK_DICOM)
