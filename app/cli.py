"""The command line. Commands import what is heavy only when they run, so that help is quick."""

import atexit
import gc
import os
import signal
import sys

import typer

from ..operators.domain.errors import CadError, UsageError
from .commands.demo import demo
from .commands.evaluate import evaluate
from .commands.grade import grade
from .commands.inspect import inspect
from .commands.jobs import jobs
from .commands.predict import predict
from .commands.prepare import prepare
from .commands.retry import retry
from .commands.run import run
from .commands.segment import segment
from .commands.serve import serve
from .commands.simulate import simulate
from .commands.train import train

OBJECTS_BETWEEN_COLLECTIONS = 200_000
PANELS = {
    "Studies": (demo, run, inspect, segment),
    "PACS": (serve, jobs, retry),
    "Research": (prepare, train, predict, evaluate, simulate, grade),
}

cli = typer.Typer(
    help="Finds prostate cancer on multi-parametric MRI. For research use only. Not for diagnosis.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for panel, commands in PANELS.items():
    for command in commands:
        cli.command(rich_help_panel=panel)(command)


def main(default_command: str | None = None) -> None:
    arguments = sys.argv[1:]
    named = arguments and arguments[0] in {command.__name__ for group in PANELS.values() for command in group}
    if default_command and not named:
        arguments.insert(0, default_command)
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # So that clean-up runs.
    # The libraries bring many lasting objects, and searching them for garbage would cost a fifth of a run.
    if arguments[:1] != ["serve"]:  # Its garbage holds whole downloads.
        gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")  # Its idle threads would keep a core spinning.
    try:
        cli(arguments, prog_name="prostate-cad")
    except CadError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, UsageError) else 1)
