import pytest

from support.orthanc import OrthancServer
from support.pacs import Rig


@pytest.fixture
def start_orthanc(program, tmp_path):
    """`start_orthanc(**settings)` is a running Orthanc."""
    servers = []

    def started(**settings):
        servers.append(OrthancServer(program("Orthanc"), tmp_path / f"orthanc-{len(servers)}", **settings))
        return servers[-1].__enter__()

    yield started
    for server in servers:
        server.__exit__()


@pytest.fixture
def server(start_orthanc):
    return start_orthanc()


@pytest.fixture
def rig(server, tmp_path):
    return Rig(server, tmp_path / "state")
