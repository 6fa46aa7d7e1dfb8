from typing import Annotated

import typer

from ...operators.domain.errors import UsageError
from ..pacs.arguments import StateFolder
from ..pacs.jobs import Jobs
from ..pacs.ledger import Ledger


def retry(
    state: StateFolder,
    studies: Annotated[
        list[str] | None,
        typer.Argument(metavar="[STUDY]...", help="StudyInstanceUIDs, or Orthanc's identifiers."),
    ] = None,
    failed: Annotated[
        bool, typer.Option("--failed", help="Every study whose analysis or forwarding failed.")
    ] = False,
) -> None:
    """Has the worker analyse studies again, and forward what it could not."""
    if not studies and not failed:
        raise UsageError("Name a study, as `jobs` lists it, or give --failed.")
    ledger = Jobs(Ledger(state))
    chosen = set(ledger.failed() if failed else ())
    for position, name in enumerate(studies or [], start=1):
        if not (found := ledger.named(name)):  # It is not quoted, in case it is a patient's ID.
            raise UsageError(
                f"The ledger has no job for study number {position} of those given: see `jobs --all`."
            )
        chosen.update(found)
    ledger.ask(chosen)
    print(f"Queued {len(chosen)} {'study' if len(chosen) == 1 else 'studies'}.")
