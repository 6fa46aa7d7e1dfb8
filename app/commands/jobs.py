import json
from typing import Annotated

import typer

from ..pacs.arguments import StateFolder
from ..pacs.jobs import Jobs, State
from ..pacs.ledger import Ledger

SHOWN = 30


def jobs(
    state: StateFolder,
    only: Annotated[State | None, typer.Option(case_sensitive=False, help="Only jobs in this state.")] = None,
    every: Annotated[bool, typer.Option("--all", help=f"Every job, not only the latest {SHOWN}.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Every job, as a JSON list.")] = False,
) -> None:
    """Lists the studies that the worker has seen, the latest first."""
    ledger = Jobs(Ledger(state))
    listed = ledger.listed(only, -1 if every or as_json else SHOWN)
    if as_json:
        print(json.dumps(listed, indent=2))
        return
    for job in listed:
        print(f"{job['updated']}  {job['state']:8}  {job['study_uid'] or job['orthanc_id']}")
        for note in filter(None, (job["reason"], job["forwarding"])):
            print(f"    {note}")
    counts = ", ".join(f"{count} {name}" for name, count in ledger.counts().items() if count)
    print(f"In all: {counts or 'no jobs'}.")
