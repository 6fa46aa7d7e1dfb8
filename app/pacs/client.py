"""Orthanc's REST API. Errors quote only Orthanc's fixed messages, since its details may name a patient."""

import ssl
from contextlib import suppress
from pathlib import Path
from typing import Any

import httpx

from ...operators.domain.errors import CadError, UsageError

TIMEOUT = httpx.Timeout(120, connect=10)
KEEP_ALIVE_S = 0.5  # Orthanc drops an idle connection after 1 s.
NOT_NOW = {408, 429, 502, 503, 504, 507}


class UnavailableError(CadError):
    """Orthanc cannot serve now, which is no fault of the study in hand."""


class DeniedError(UnavailableError):
    """The address, the credentials or the certificate is wrong, so waiting is unlikely to help."""


class RefusedError(CadError):
    """Orthanc would not do this one thing."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class Orthanc:
    def __init__(
        self, url: str, credentials: tuple[str, str] | None = None, ca_file: Path | None = None
    ) -> None:
        try:
            trusted = ssl.create_default_context(cafile=ca_file)
        except ssl.SSLError as error:
            raise UsageError(f"{ca_file} holds no certificate in PEM form.") from error
        self.http = httpx.Client(
            base_url=_address(url),
            auth=credentials,
            verify=trusted,
            timeout=TIMEOUT,
            limits=httpx.Limits(keepalive_expiry=KEEP_ALIVE_S),
            headers={"Accept-Encoding": "identity"},  # Orthanc's gzip makes a download eight times slower.
            trust_env=False,  # Images never go through a proxy that the shell happens to name.
        )

    def call(self, method: str, path: str, **arguments: Any) -> httpx.Response:
        try:
            response = self.http.request(method, path, **arguments)
        except httpx.TransportError as error:
            if "CERTIFICATE_VERIFY_FAILED" in str(error):
                raise DeniedError(
                    f"The certificate of {self.http.base_url} is not trusted: check its host name and dates, "
                    "or name its authority with --ca-file."
                ) from error
            raise UnavailableError(f"Orthanc does not answer at {self.http.base_url}: {error}") from error
        status = response.status_code
        if response.is_success:
            return response
        if status == 401:
            cause = (
                "refused the user name or password" if self.http.auth else "wants a user name and password"
            )
            raise DeniedError(f"Orthanc {cause}, or allows no access from this machine.")
        if status in NOT_NOW:
            raise UnavailableError(f"Orthanc cannot serve now: {_complaint(response)}.")
        raise RefusedError(f"Orthanc refused {method} /{path.split('/')[1]}: {_complaint(response)}.", status)

    def optional(self, method: str, path: str, **arguments: Any) -> httpx.Response | None:
        """None if there is no such thing, as when somebody has just deleted it."""
        try:
            return self.call(method, path, **arguments)
        except RefusedError as error:
            if error.status == 404:
                return None
            raise

    def get(self, path: str, **parameters: object) -> Any:
        return self.call("GET", path, params=parameters or None).json()

    def find(self, path: str) -> Any | None:
        response = self.optional("GET", path)
        return response and response.json()

    def check(self, destinations: list[str]) -> None:
        """That this is Orthanc, and that it knows each destination."""
        try:
            self.get("/system")["DicomAet"]
            known = self.get("/modalities") if destinations else []
        except (RefusedError, ValueError, LookupError, TypeError) as error:
            raise DeniedError(
                f"{self.http.base_url} is not the root of an Orthanc REST API that this user may read."
            ) from error
        for name in destinations:
            if name not in known:
                names = ", ".join(known) or "none"
                raise UsageError(f"Orthanc has no DICOM modality named {name!r}; it has {names}.")


def _address(url: str) -> httpx.URL:
    with suppress(httpx.InvalidURL):
        address = httpx.URL(url.strip())
        if address.userinfo:
            raise UsageError(
                "Keep credentials out of Orthanc's address, where any user of this machine can read them: "
                "set PROSTATE_CAD_ORTHANC_USER and PROSTATE_CAD_ORTHANC_PASSWORD."
            )
        if address.scheme in ("http", "https") and address.host:
            return address
    raise UsageError("Orthanc's address must look like http://localhost:8042.")


def _complaint(response: httpx.Response) -> str:
    try:
        words = response.json()["OrthancError"]
    except (ValueError, LookupError, TypeError):
        words = httpx.codes.get_reason_phrase(response.status_code)
    return f"{words} (HTTP {response.status_code})"
