"""Simulated MRI and MRS, from DICOM files through `prepare`, training and the graph."""

import csv
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pydicom
import pytest

from prostate_cad.app.commands.prepare import prepare
from prostate_cad.app.research.metrics import auc
from prostate_cad.app.research.page import write_report
from prostate_cad.app.research.sesmik.evaluation import report_sections
from prostate_cad.app.research.sesmik.samples import read_samples
from prostate_cad.app.research.sesmik.simulation import SimulatedPatient, write_simulated_patients
from prostate_cad.app.research.sesmik.training import train_model
from prostate_cad.operators.domain.case import Measured
from prostate_cad.operators.domain.errors import DataError
from prostate_cad.operators.domain.volume_files import write_volume
from prostate_cad.operators.findings.measure import measure
from prostate_cad.operators.grade.model import HIGH_GRADE, SIGNIFICANT, load_model, save_model
from prostate_cad.operators.grade.mrs_dicom import read_dicom_mrs
from prostate_cad.operators.grade.opinion import with_second_opinions
from prostate_cad.operators.grade.ppmm import with_neighbours
from support.archives import PROGRAM, results, run
from support.measured import classified
from support.spectroscopy import as_dicom

LOW, HIGH = (0, 2, 4, 5, 7, 9), (1, 3, 6, 8, 11, 13)
NEW_LOW, NEW_HIGH = 100, 101
FUSED = "SeSMiK-GE, d = 15"


def table(report, name, column):
    with (report / f"{name}.csv").open(encoding="utf-8") as file:
        return {next(iter(row.values())): float(row[column]) for row in csv.DictReader(file)}


def assert_fusion_and_ppmm_help(report, scheme):
    area, accuracy = (table(report, f"significant_{scheme}", column) for column in ("auc", "accuracy_mean"))
    for channel in ("t2w", "diffusion", "mrs"):
        assert area[FUSED] > area[f"{channel} alone"]
        assert area[f"{FUSED} + PPMM"] > area[f"{channel} alone + PPMM"]
    assert area[f"{FUSED} + PPMM"] > area[FUSED]
    assert accuracy[f"{FUSED} + PPMM"] > accuracy[FUSED]
    assert table(report, f"high_grade_{scheme}", "auc")[FUSED] > 0.75


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("simulated")
    write_simulated_patients(folder, LOW + HIGH)
    prepare(folder / "studies", folder / "cohort", folder / "masks")
    return folder


@pytest.fixture(scope="module")
def samples(folder):
    return read_samples(folder / "cohort")


@pytest.fixture(scope="module")
def model(folder, samples):
    save_model(train_model(samples, repeats=1, trees=50), folder / "model" / "grade")
    return load_model(folder / "model" / "grade")


def test_the_report_shows_that_fusion_and_ppmm_help(samples, tmp_path):
    page = write_report(tmp_path, "SeSMiK-GE", list(report_sections(samples, repeats=1, trees=15)))
    assert_fusion_and_ppmm_help(tmp_path, "leave_one_out")
    tests = "significant_leave_one_out_tests"
    plain, corrected = (table(tmp_path, tests, column) for column in ("auc_p", "auc_p_bonferroni"))
    assert corrected["mrs alone"] == pytest.approx(plain["mrs alone"] * 2 * len(plain), rel=0.1)
    assert page.read_text(encoding="utf-8").count('alt="Probability maps"') == 2


def test_run_reads_the_spectroscopy_and_reports_a_grade_from_a_model_that_passes(folder, model, tmp_path):
    assert model.supports(HIGH_GRADE, model.channels)
    patient = SimulatedPatient.drawn(NEW_HIGH)
    patient.write_study(tmp_path / "study")
    write_volume(patient.truth()[0], tmp_path / "gland.nii.gz")
    done = run("study", "-o", "out", "--model", folder / "model", "--gland", "gland.nii.gz", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    (result,) = results(tmp_path / "out").values()
    opinion = max(result["lesions"], key=lambda lesion: lesion["volume_ml"])["second_opinion"]
    assert "mrs" in opinion["channels"]
    assert min(opinion["significant"], opinion["high_grade"]) > 0.5


@pytest.fixture(scope="module")
def case(tmp_path_factory):
    """A new patient, whose lesions are the MRI's mimic and the cancer, as the grade stage gets him."""
    patient, study = SimulatedPatient.drawn(NEW_LOW), tmp_path_factory.mktemp("study")
    patient.write_study(study)
    made = classified(**vars(patient.phantom))
    made = replace(made, inputs=replace(made.inputs, spectroscopy=(pydicom.dcmread(study / "mrs.dcm"),)))
    return Measured(**vars(made), findings=measure(made))


def opinions(case, model, spectroscopy):
    graded = with_second_opinions(
        replace(case, inputs=replace(case.inputs, spectroscopy=spectroscopy)), model
    )
    return [lesion.second_opinion for lesion in graded.findings.lesions], graded.warnings


def test_spectroscopy_tells_the_mimic_from_the_cancer_and_only_the_cancer_gets_a_grade(case, model):
    (mimic, cancer), _ = opinions(case, model, case.inputs.spectroscopy)
    assert mimic.significant < model.threshold < 0.7 < cancer.significant
    assert mimic.high_grade is None
    assert cancer.high_grade < 0.5


def test_spectroscopy_that_cannot_be_used_gives_the_opinion_of_the_images(case, model):
    alone, warnings = opinions(case, model, ())
    assert not warnings
    assert alone[1].significant > 0.5
    assert "mrs" not in alone[1].channels

    (scan,) = read_dicom_mrs(case.inputs.spectroscopy)
    elsewhere = np.eye(4)
    elsewhere[2, 3] = 100
    for motion in (elsewhere, np.diag([3, 3, 3, 1])):
        assert opinions(case, model, (as_dicom(replace(scan, grid=scan.grid.moved(motion))),))[0] == alone
    damaged = as_dicom(scan)
    del damaged.SpectroscopyData
    found, (warning,) = opinions(case, model, (damaged,))
    assert found == alone
    assert "without spectroscopy" in warning


def test_no_opinion_comes_from_channels_that_were_not_shown_to_work(case, model):
    strict = replace(model, validation={SIGNIFICANT: {"diffusion+mrs+t2w": {"low": 0.9}}})
    assert opinions(case, strict, ())[0] == [None, None]
    assert opinions(case, strict, case.inputs.spectroscopy)[0][1].high_grade is None


def test_a_cohort_may_mix_formats_lack_spectroscopy_and_give_grades_as_images(folder, samples, tmp_path):
    cohort = shutil.copytree(folder / "cohort", tmp_path / "cohort")
    first, second, third = (cohort / f"simulated-{seed:02}" for seed in (0, 1, 2))
    (first / "mrs.nii.gz").unlink()
    shutil.copy(folder / "studies" / first.name / "mrs.dcm", first / "MRS.DCM")
    (second / "mrs.nii.gz").unlink()
    cancer = SimulatedPatient.drawn(2).truth()[1]
    write_volume(cancer.with_array(cancer.array * np.uint8(5)), third / "grade.nii.gz")

    mixed = read_samples(cohort)
    ours, theirs = (one.matrix[one.patients == first.name] for one in (mixed, samples))
    assert ours == pytest.approx(theirs, abs=1e-4, nan_ok=True)
    known = np.isfinite(mixed.matrix[mixed.patients == second.name]).any(axis=0)
    assert set(mixed.channel_names[known]) == {"t2w", "diffusion"}
    assert set(mixed.labels[HIGH_GRADE][mixed.patients == third.name]) == {-1, 1}


def test_the_glands_shape_alone_supports_nothing(samples):
    flat = replace(samples, columns=["t2w.flat"], matrix=np.ones((len(samples.matrix), 1)))
    assert not train_model(flat, repeats=1, trees=5).supports(SIGNIFICANT, ["t2w"])


def test_ppmm_keeps_a_small_sure_cancer(model):
    probability = np.full((5, 5, 5), 0.05)
    probability[2, 1:3, 1:3] = 0.98
    assert (with_neighbours(probability, np.array(model.pairs)) > 0.5).sum() == 4


def test_too_few_patients_are_refused(folder, tmp_path):
    shutil.copytree(folder / "cohort" / "simulated-00", tmp_path / "only")
    with pytest.raises(DataError, match="5 patients"):
        read_samples(tmp_path)


@pytest.mark.acceptance
def test_a_cohort_of_the_papers_size_through_the_commands(tmp_path):
    write_simulated_patients(tmp_path)
    write_simulated_patients(tmp_path / "new", range(100, 120))
    for command in (
        "prepare studies --masks masks -o cohort",
        "train cohort --method sesmik -o model",
        "evaluate cohort --method sesmik -o report",
        "run new/studies --model model -o out",
    ):
        subprocess.run([PROGRAM, *command.split()], cwd=tmp_path, check=True)
    for scheme in ("leave_one_out", "threefold"):
        assert_fusion_and_ppmm_help(tmp_path / "report", scheme)

    found, cancers, others = results(tmp_path / "out"), [], []
    for patient in map(SimulatedPatient.drawn, range(100, 120)):
        truth = patient.truth()[1]
        for lesion in found[patient.phantom.uid("study")]["lesions"]:
            is_cancer = truth.array[*truth.grid.to_index(lesion["center_lps_mm"]).round().astype(int)]
            (cancers if is_cancer else others).append((patient.grade_group > 2, lesion["second_opinion"]))
    scores = [opinion["significant"] for _, opinion in cancers + others]
    assert auc([True] * len(cancers) + [False] * len(others), scores) > 0.9
    assert auc(*zip(*((high, opinion["high_grade"]) for high, opinion in cancers), strict=True)) > 0.85
