"""What a bad study can do to the process that analyses it. A pool's processes import these by name."""

import ctypes
import os
import time

from prostate_cad.operators.domain.errors import DataError


def process_id(analyser):
    return os.getpid()


def crash(analyser):
    ctypes.string_at(0)


def hang(analyser, on_stage):
    on_stage("maps")
    time.sleep(3600)


def hoard(analyser):
    held = b"x" * 2**30
    time.sleep(3600)
    return held


def refuse(analyser):
    raise DataError("The study is damaged.")


def quote_a_header(analyser):
    raise ValueError("Doe^John")
