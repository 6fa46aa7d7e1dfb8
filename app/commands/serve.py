import logging
import os
import re
import signal
import sys
from pathlib import Path
from typing import Annotated

import typer

from ...operators.domain.errors import UsageError
from ..batch.limits import Limits, MemoryLimit, TimeLimit
from ..pacs.arguments import StateFolder
from ..pacs.backoff import Backoff
from .arguments import Models, SettingsFile

PASSWORD = "PROSTATE_CAD_ORTHANC_PASSWORD"


def _print_plugin(wanted: bool) -> None:
    if wanted:
        print((Path(__file__).parents[1] / "pacs" / "orthanc_plugin.py").read_text(encoding="utf-8"), end="")
        raise typer.Exit


def serve(
    orthanc: Annotated[
        str,
        typer.Option(envvar="PROSTATE_CAD_ORTHANC", metavar="URL", help="Such as http://localhost:8042."),
    ],
    state: StateFolder,
    user: Annotated[
        str | None,
        typer.Option(envvar="PROSTATE_CAD_ORTHANC_USER", help="Orthanc's user."),
    ] = None,
    password_file: Annotated[
        Path | None,
        typer.Option(envvar=f"{PASSWORD}_FILE", exists=True, dir_okay=False, help="Holds only the password."),
    ] = None,
    ca_file: Annotated[
        Path | None,
        typer.Option(
            envvar="PROSTATE_CAD_ORTHANC_CA_FILE",
            exists=True,
            dir_okay=False,
            help="The authorities to trust for https, in place of the system's.",
        ),
    ] = None,
    forward: Annotated[
        list[str] | None,
        typer.Option(
            envvar="PROSTATE_CAD_FORWARD",
            metavar="MODALITY",
            help="Has Orthanc send the results to this one of its DicomModalities. May be repeated.",
        ),
    ] = None,
    backfill: Annotated[
        bool, typer.Option("--backfill", help="Also analyses the studies that Orthanc already has.")
    ] = False,
    monitor: Annotated[
        str | None,
        typer.Option(
            envvar="PROSTATE_CAD_MONITOR",
            metavar="HOST:PORT",
            show_default="127.0.0.1:9842",
            help="Where to serve /health and /metrics, or off.",
        ),
    ] = None,
    model: Models = None,
    settings: SettingsFile = None,
    time_limit: TimeLimit = Limits.time_s,
    memory_limit: MemoryLimit = Limits.memory_mb,
    attempts: Annotated[
        int, typer.Option(min=1, help="Tries of a study that crashes or passes a limit.")
    ] = Backoff.attempts,
    retry_delay: Annotated[
        float, typer.Option(min=0.1, metavar="SECONDS", help="Before the second try. It then doubles.")
    ] = Backoff.first_delay_s,
    poll: Annotated[
        float,
        typer.Option(min=0.05, max=60, metavar="SECONDS", help="Between two looks at Orthanc's changes."),
    ] = 1,
    verbose: Annotated[
        bool, typer.Option("--verbose", help="Logs each stage and each skipped study.")
    ] = False,
    print_plugin: Annotated[
        bool,
        typer.Option(
            "--print-plugin",
            callback=_print_plugin,
            is_eager=True,
            help="Prints Orthanc's plugin, and exits.",
        ),
    ] = False,
) -> None:
    """Analyses each new prostate MRI in Orthanc, and stores the results there.

    Credentials come from PROSTATE_CAD_ORTHANC_USER and PROSTATE_CAD_ORTHANC_PASSWORD, or from the options.
    """
    from ..pacs.client import Orthanc
    from ..pacs.service import Service
    from ..settings_file import read_settings

    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))  # It is how a service is meant to end.
    _log_to_stderr(logging.DEBUG if verbose else logging.INFO)
    Service(
        orthanc=Orthanc(orthanc, _credentials(user, password_file), ca_file),
        state=state,
        settings=read_settings(settings),
        models=model,
        destinations=sorted(set(re.findall(r"[^,\s]+", " ".join(forward or [])))),
        limits=Limits(time_limit, memory_limit),
        backoff=Backoff(retry_delay, attempts),
        poll_s=poll,
    ).run(backfill=backfill, monitor_address=monitor)


def _credentials(user: str | None, password_file: Path | None) -> tuple[str, str] | None:
    password = os.environ.pop(PASSWORD, None)  # The processes that parse images have no need of it.
    if password_file:
        try:
            password = password_file.read_text(encoding="utf-8-sig").rstrip("\r\n")
        except UnicodeError as error:
            raise UsageError(f"{password_file} is not UTF-8 text.") from error
    if user and password:
        return user, password
    if user:
        raise UsageError(f"The user {user!r} has no password: set {PASSWORD} or give --password-file.")
    if password:
        raise UsageError("The password has no user: set PROSTATE_CAD_ORTHANC_USER or give --user.")
    return None


def _log_to_stderr(level: int) -> None:
    """Our own lines only: those of a library may quote a header."""
    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s", "%Y-%m-%dT%H:%M:%S%z"))
    log = logging.getLogger("prostate_cad")
    log.addHandler(handler)
    log.setLevel(level)
    log.propagate = False
