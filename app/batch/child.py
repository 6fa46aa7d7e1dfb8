"""A pool's process: keeps one analyser, and does what its parent sends until the parent goes."""

import ctypes
import gc
import signal
import sys
from contextlib import suppress
from functools import cache
from multiprocessing.connection import Connection

from ...operators.domain.errors import CadError

PR_SET_PDEATHSIG = 1


def main(connection: Connection) -> None:
    ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)  # Works even in the midst of a hung C call.
    from ..analyser import Analyser

    gc.freeze()  # The libraries are never garbage, so collections need not search them.
    sys.path[:] = connection.recv()
    settings, models = connection.recv()
    analyser = cache(lambda: Analyser(settings, models))  # So that its errors answer a call.
    while True:
        function, arguments, with_stages = connection.recv()
        keywords = {"on_stage": lambda stage: connection.send(("stage", stage))} if with_stages else {}
        try:
            reply = "done", function(analyser(), *arguments, **keywords)
        except CadError as error:
            reply = "error", error
        except Exception as error:  # Its message may quote a header.
            reply = "lost", f"failed with {type(error).__name__}"
        connection.send(reply)


if __name__ == "__main__":
    with suppress(EOFError, ConnectionError):
        main(Connection(int(sys.argv[1])))
