import ssl
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from prostate_cad.app.pacs.client import DeniedError, Orthanc, UnavailableError
from prostate_cad.operators.domain.errors import UsageError
from support.orthanc import PASSWORD, USER


@pytest.mark.parametrize("url", ["", "127.0.0.1:8042", "ftp://127.0.0.1", "http://", "http://127.0.0.1:port"])
def test_a_malformed_address_is_refused(url):
    with pytest.raises(UsageError, match="must look like"):
        Orthanc(url)


def test_credentials_in_the_address_are_refused_and_not_repeated():
    with pytest.raises(UsageError, match="Keep credentials out") as caught:
        Orthanc("http://me:hunter2@127.0.0.1")
    assert "hunter2" not in str(caught.value)


def test_a_wrong_set_up_is_named(start_orthanc, monkeypatch):
    server = start_orthanc(AuthenticationEnabled=True)
    monkeypatch.setenv("ALL_PROXY", server.url + "/no-proxy")
    Orthanc(f" {server.url}/ ", (USER, PASSWORD)).check(["storescu"])
    with pytest.raises(DeniedError, match="user name or password"):
        Orthanc(server.url, (USER, "wrong")).check([])
    with pytest.raises(DeniedError, match="not the root"):
        Orthanc(f"{server.url}/app/explorer.html", (USER, PASSWORD)).check([])
    with pytest.raises(UsageError, match="no DICOM modality named 'pacs'; it has orthanc, storescu"):
        Orthanc(server.url, (USER, PASSWORD)).check(["pacs"])
    server.kill()
    with pytest.raises(UnavailableError, match="does not answer"):
        Orthanc(server.url).check([])


class System(BaseHTTPRequestHandler):
    """Stands in for an Orthanc behind TLS, since Debian's 1.10.1 crashes under `SslEnabled`."""

    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(b'{"DicomAet": "ORTHANC"}')


def test_tls_is_verified(program, tmp_path):
    key, certificate = tmp_path / "key", tmp_path / "certificate"
    request = [program("openssl"), "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=test"]
    request += ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate]
    subprocess.run(request, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    with HTTPServer(("127.0.0.1", 0), System) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"https://127.0.0.1:{server.server_port}"
        Orthanc(url, ca_file=certificate).check([])
        with pytest.raises(DeniedError, match="not trusted"):
            Orthanc(url).check([])
        with pytest.raises(DeniedError, match="not trusted"):
            Orthanc(url.replace("127.0.0.1", "localhost"), ca_file=certificate).check([])
        server.shutdown()
    with pytest.raises(UsageError, match="no certificate"):
        Orthanc(url, ca_file=key)
