"""Small trees of studies, and `run` as a user starts it."""

import csv
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pydicom

PROGRAM = Path(sys.executable).with_name("prostate-cad")
SMALL = {"t2w_pixels": 128, "dce_phases": 0}
PATIENT = "Doe^John"


def start_run(*arguments, **keywords):
    command = [PROGRAM, "run", *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **keywords)


def run(*arguments, **keywords):
    process = start_run(*arguments, **keywords)
    stdout, stderr = process.communicate()
    return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)


def add_study(tree, phantom_study, seed):
    """Copies a small phantom into a folder named after its patient. Returns the folder and the UID."""
    folder = tree / f"{PATIENT} {seed}"
    shutil.copytree(phantom_study(**SMALL, seed=seed, patient_name=PATIENT), folder)
    return folder, pydicom.dcmread(next(folder.rglob("*.dcm"))).StudyInstanceUID


def summary(output):
    with (output / "summary.csv").open(encoding="utf-8-sig") as file:
        return {row["study_uid"]: row for row in csv.DictReader(file)}


def results(output):
    """Each result.json by its folder's name, timings aside."""
    found = {path.parent.name: json.loads(path.read_bytes()) for path in output.glob("*/result.json")}
    return {uid: result | {"timings_s": None} for uid, result in found.items()}


def partial_folders(output):
    return list(output.glob(".partial-*"))
