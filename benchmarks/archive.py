"""`run` on a tree of copies of a real study, and once more on the finished tree."""

from dataclasses import replace
from pathlib import Path

from .harness import Bench
from .inputs import files_in

STUDIES = {"small": 2, "usual": 4, "tenfold": 40}


def measure(bench: Bench) -> None:
    tree = bench.scratch()
    for size in bench.sizes:
        count, output = STUDIES[size], bench.scratch()
        for number in range(len(list(tree.iterdir())), count):
            _copy_as_another_study(bench.real_study, tree, number)
        bench.command("run, an archive", size, "run", tree, "-o", output)
        if (row := bench.rows[-1]).cost:
            bench.rows[-1] = replace(
                row, note=f"{count} real studies, {3600 * count / row.cost.wall_s:,.0f} an hour"
            )
        bench.command(
            "run, resuming a finished archive", size, "run", tree, "-o", output, note=f"{count} studies"
        )


def _copy_as_another_study(study: Path, tree: Path, number: int) -> None:
    from pydicom import dcmread

    files = files_in(study)
    uid = dcmread(files[0]).StudyInstanceUID.encode()
    other = uid[:-4] + b"%d" % (1000 + number)  # As long as the first, so no length in the file changes.
    for path in files:
        copy = tree / str(number) / path.relative_to(study)
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(path.read_bytes().replace(uid, other))
