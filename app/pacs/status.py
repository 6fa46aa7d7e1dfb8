"""What the worker and the plugin tell each other, as a study's metadata in Orthanc.

So the worker needs no open port, and a request outlasts a restart of either.
"""

import json
from contextlib import suppress

from .client import Orthanc, RefusedError
from .jobs import State

# orthanc_plugin.py stands alone, and has these numbers too.
STATUS, REQUEST = 9842, 9843
FORMAT_VERSION = 1


def publish(orthanc: Orthanc, study: str, state: State, reason: str | None = None) -> None:
    """Results do not depend on it, so a user who may not write metadata still gets them."""
    path = f"/studies/{study}/metadata/{STATUS}"
    status = json.dumps({"format_version": FORMAT_VERSION, "state": state, "reason": reason})
    with suppress(RefusedError):
        orthanc.call("PUT", path, content=status, headers=_revision(orthanc, path) or {})


def is_requested(orthanc: Orthanc, study: str) -> bool:
    with suppress(RefusedError):
        return _revision(orthanc, f"/studies/{study}/metadata/{REQUEST}") is not None
    return False


def acknowledge(orthanc: Orthanc, study: str) -> bool:
    """Removes a request that is in the ledger. False if Orthanc will not let it go."""
    publish(orthanc, study, State.QUEUED)
    path = f"/studies/{study}/metadata/{REQUEST}"
    with suppress(RefusedError):
        orthanc.optional("DELETE", path, headers=_revision(orthanc, path) or {})
        return True
    return False


def _revision(orthanc: Orthanc, path: str) -> dict[str, str] | None:
    """The header that a change needs under Orthanc's `CheckRevisions`. None if there is no value."""
    response = orthanc.optional("GET", path)
    return response and {"If-Match": response.headers.get("ETag", "")}
