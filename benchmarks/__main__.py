"""Measures time and peak memory, and prints a Markdown table. Run it on a quiet machine."""

import argparse
import os
import platform
import re
import sys
import time
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

from .harness import Bench, UnavailableError
from .inputs import SIZES
from .table import markdown

GROUPS = ("commands", "library", "archive", "orthanc", "container", "tofts", "classifier", "sesmik")


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=f"of {', '.join(GROUPS)}; by default all")
    parser.add_argument("--sizes", nargs="+", choices=[*SIZES, "untuned"], default=[*SIZES, "untuned"])
    parser.add_argument("--no-peers", action="store_true", help="leaves out lavlab-taps and dcmri")
    arguments = parser.parse_args()
    if unknown := set(arguments.groups) - set(GROUPS):
        parser.error(f"no such group: {', '.join(sorted(unknown))}")
    data = os.environ.get("PROSTATE_CAD_DATA")

    started, notes = time.monotonic(), []
    with TemporaryDirectory(prefix="prostate-cad-benchmarks-") as folder:
        bench = Bench(
            Path(folder),
            sizes=[size for size in SIZES if size in arguments.sizes],
            untuned="untuned" in arguments.sizes,
            with_peers=not arguments.no_peers,
            data_folder=Path(data).resolve() if data else None,
        )
        try:
            for group in arguments.groups or GROUPS:
                try:
                    import_module(f"{__package__}.{group}").measure(bench)
                except UnavailableError as error:
                    notes.append(f"The {group} group is incomplete: it {error}.")
        finally:  # What was measured outlives a fault in a later group.
            print(markdown(bench.rows), "", _machine(time.monotonic() - started), *notes, sep="\n")
    return int(any(row.cost is None for row in bench.rows))


def _machine(elapsed_s: float) -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return (
        f"Measured in {elapsed_s / 60:.1f} minutes on {len(os.sched_getaffinity(0))} cores of "
        f"{model[1] if model else platform.machine()}, with Python {platform.python_version()}."
    )


if __name__ == "__main__":
    sys.exit(main())
