"""The three real studies, read back from DICOM. They are training patients, so this is a smoke test."""

import subprocess
import sys
from functools import cache

import numpy as np
import pydicom
import pytest

from prostate_cad.app.analyser import Analyser
from prostate_cad.operators.domain.case import Request
from prostate_cad.operators.domain.masks import read_mask_on
from prostate_cad.operators.domain.volume import dice
from prostate_cad.operators.domain.volume_files import read_mask
from prostate_cad.operators.load.find import find_studies
from support.archives import SMALL


@pytest.fixture(scope="module")
def analysed(real_study, tmp_path_factory):
    analyser = Analyser()

    @cache
    def folder_of(name):
        output = tmp_path_factory.mktemp("output")
        [files] = find_studies(real_study(name))
        result = analyser.analyse(Request(files=files), output)
        assert result.status == "ok", result.reason
        return output / files.uid

    return folder_of


@pytest.mark.parametrize("name", ["ProstateX-0000", "ProstateX-0015"])
def test_the_first_lesion_is_the_cancer(name, analysed, data):
    segmentation = analysed(name) / "segmentation.dcm"
    cancer, gland = (read_mask(data / "cohort" / name / f"{mask}.nii.gz") for mask in ("lesion", "gland"))
    assert dice(read_mask_on(segmentation, cancer.grid, prefer=r"^Lesion 1\b").array, cancer.array) > 0.25
    assert dice(read_mask_on(segmentation, gland.grid, prefer="gland").array, gland.array) > 0.88


def test_the_patient_without_significant_cancer_scores_lower(analysed):
    def peak(name):
        return np.nanmax(pydicom.dcmread(analysed(name) / "probability.dcm").pixel_array)

    assert peak("ProstateX-0001") < peak("ProstateX-0015")


def test_a_run_imports_no_library_that_only_research_needs(phantom_study, tmp_path):
    command = [sys.executable, "-X", "importtime", "-m", "prostate_cad.app", "-i", phantom_study(**SMALL)]
    log = subprocess.run([*command, "-o", tmp_path], capture_output=True, text=True, check=True).stderr
    imported = {line.split("|")[-1].strip() for line in log.splitlines()}
    assert "onnxruntime" in imported
    assert imported.isdisjoint({"sklearn", "matplotlib", "pandas", "scipy.stats"})
