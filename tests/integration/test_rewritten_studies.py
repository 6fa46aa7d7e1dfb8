"""A real study, rewritten or damaged, through the whole graph."""

import hashlib
import json
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings

from prostate_cad.app.analyser import Analyser
from prostate_cad.operators.domain.case import Request
from prostate_cad.operators.load.find import find_studies
from support.mutations import mutations, write_mutated
from support.rewrites import REWRITES, EditableStudy
from support.rewrites.study import ADC, DWI, FIRST_PHASE, T2W


@pytest.fixture(scope="module")
def files(real_study):
    return EditableStudy.files(real_study("ProstateX-0000"))


@pytest.fixture(scope="module")
def analyse(tmp_path_factory):
    analyser = Analyser()

    def results(path):
        output = tmp_path_factory.mktemp("out")
        return [analyser.analyse(Request(files=study), output) for study in find_studies(path)]

    return results


@pytest.fixture(scope="module")
def expected(analyse, real_study):
    (result,) = analyse(real_study("ProstateX-0000"))
    assert result.lesions
    return result


@pytest.mark.acceptance
@pytest.mark.parametrize("name", REWRITES)
def test_the_same_lesions_and_score(name, files, analyse, expected, tmp_path, request):
    study = EditableStudy(files)
    REWRITES[name](study)
    (result,) = analyse(study.write(tmp_path / "study"))
    assert (result.status, result.reason, result.parameters) == ("ok", None, expected.parameters)
    for lesion, same in zip(result.lesions, expected.lesions, strict=True):
        assert np.linalg.norm(np.subtract(lesion.center_lps_mm, same.center_lps_mm)) < 1
    if name == "non_square_pixels":
        assert result.score == pytest.approx(expected.score, abs=0.03)
        request.applymarker(pytest.mark.xfail(reason="another pixel size shifts the sampling, and the score"))
    assert result.score == pytest.approx(expected.score, abs=0.01)


@pytest.mark.acceptance
@pytest.mark.parametrize(
    ("number", "lost", "named"),
    [
        (ADC, slice(14, 15), "slice 15"),
        (DWI, slice(33, 34), "slice 15"),
        (FIRST_PHASE + 44, slice(5, None), "phase 45"),
    ],
)
def test_damage_is_named_and_the_lesion_stays(number, lost, named, files, analyse, expected, tmp_path):
    study = EditableStudy(files)
    del study.series[number][lost]
    (result,) = analyse(study.write(tmp_path))
    assert result.status == "ok"
    assert any(named in warning for warning in result.warnings)
    assert np.linalg.norm(np.subtract(result.lesions[0].center_lps_mm, expected.lesions[0].center_lps_mm)) < 2


@pytest.fixture(scope="module")
def short_study(files, tmp_path_factory):
    kept = {number: own for number, own in files.items() if number not in (3, 5) and number < FIRST_PHASE + 6}
    return EditableStudy(kept).write(tmp_path_factory.mktemp("short"))


@pytest.mark.acceptance
@settings(max_examples=40)
@given(mutations())
def test_mutated_headers_never_crash_a_stage(short_study, analyse, changes):
    with write_mutated(short_study, changes):
        for result in analyse(short_study):
            assert "software failed" not in (result.reason or "")


def another_organ(study):
    for image in study.images:
        image.BodyPartExamined = "KNEE"


def no_t2w(study):
    del study.series[T2W]


def cut_off_t2w(study):
    def cut(folder):
        path = folder / str(T2W) / "7.dcm"
        path.write_bytes(path.read_bytes()[:100_000])
        return folder

    study.after_writing = cut


def empty(study):
    study.series.clear()


@pytest.mark.parametrize(
    ("spoil", "status", "sentence"),
    [
        (empty, None, "The input holds no DICOM study"),
        (another_organ, "skipped", "The study is not of the prostate: its body part is knee."),
        (no_t2w, "failed", "The study has no axial T2w."),
        (cut_off_t2w, "failed", "The T2w (series 4) cannot be used: 1 of its files is cut off or damaged."),
    ],
)
def test_a_study_that_cannot_be_analysed_gets_one_sentence(spoil, status, sentence, files, tmp_path):
    def digests():
        return {path: hashlib.sha256(path.read_bytes()).digest() for path in source.rglob("*.dcm")}

    study, source, output = (
        EditableStudy({n: files[n] for n in (T2W, ADC)}),
        tmp_path / "in",
        tmp_path / "out",
    )
    spoil(study)
    source.mkdir()
    study.write(source)
    before = digests()
    command = [sys.executable, "-m", "prostate_cad.app", "-i", source, "-o", output]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    printed = " ".join((done.stdout + done.stderr).split())
    assert (done.returncode, sentence in printed, "Traceback" in printed) == (1, True, False)
    assert "ProstateX" not in printed
    written = list(output.glob("*/*"))
    assert [json.loads(path.read_bytes())["status"] for path in written] == ([status] if status else [])
    assert digests() == before
