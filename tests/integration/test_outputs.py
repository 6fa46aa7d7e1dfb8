"""What a real study gets from the command line, judged by outside programs."""

import json
import subprocess

import numpy as np
import pydicom
import pytest

from support.measured import centre_lps_mm, itk_volume, pdf_text, validator_errors


@pytest.mark.parametrize(
    "name",
    ["ProstateX-0015", *(pytest.param(f"ProstateX-000{n}", marks=pytest.mark.acceptance) for n in (0, 1))],
)
def test_a_real_study_gets_valid_outputs_that_agree(name, real_study, program, tmp_path):
    settings = tmp_path / "settings.yaml"
    settings.write_text("export:\n  html: no\n  nifti: yes\n")
    command = ["run", real_study(name), "-o", tmp_path / "out", "--psa", "9", "--settings", settings]
    printed = subprocess.check_output([program("prostate-cad"), *command], text=True)
    (path,) = tmp_path.glob("out/*/result.json")
    folder, result = path.parent, json.loads(path.read_text())
    assert sorted([*result["files"], "result.json"]) == sorted(file.name for file in folder.iterdir())
    assert {"adc.dcm", "ktrans.dcm", "ktrans.nii.gz", "report.pdf"} <= set(result["files"])
    assert "report.html" not in result["files"]

    objects = sorted(folder.glob("*.dcm"))
    for file in objects:
        assert validator_errors(program("dciodvfy"), file) == [], file.name
    source = next(real_study(name).glob("*t2tsetra*/*.dcm"))
    assert validator_errors(program("dcentvfy"), source, *objects) == []

    for tool, file in (("segimage2itkimage", "segmentation.dcm"), ("paramap2itkimage", "probability.dcm")):
        arguments = ["--inputDICOM", folder / file, "--outputDirectory", tmp_path, "--prefix", "read"]
        subprocess.run([program(tool), *arguments], check=True, capture_output=True)
    truth, read = itk_volume(folder / "t2w.nii.gz"), itk_volume(tmp_path / "read-pmap.nrrd")
    assert read.grid.matches(truth.grid)
    assessed = itk_volume(folder / "assessed.nii.gz").array > 0
    assert np.array_equal(read.array > 0, assessed)
    np.testing.assert_allclose(
        read.array[assessed], itk_volume(folder / "probability.nii.gz").array[assessed], atol=1e-8
    )

    segments = pydicom.dcmread(folder / "segmentation.dcm").SegmentSequence
    masks = {s.SegmentLabel: itk_volume(tmp_path / f"read-{s.SegmentNumber}.nrrd") for s in segments}
    gland, report = masks["Prostate gland"], pdf_text(program, folder / "report.pdf")
    assert gland.volume_ml == pytest.approx(result["gland_volume_ml"], abs=0.01)
    assert f"{9 / gland.volume_ml:.2f} ng/mL²" in report
    for rank, lesion in enumerate(result["lesions"], 1):
        mask = masks[f"Lesion {rank}"]
        assert mask.volume_ml == pytest.approx(lesion["volume_ml"], abs=0.001)
        assert centre_lps_mm(mask) == pytest.approx(lesion["center_lps_mm"], abs=0.02)
        assert lesion["side"] == ("left" if centre_lps_mm(mask)[0] > centre_lps_mm(gland)[0] else "right")
        for text in (report, printed):
            assert lesion["sector"] in text and f"{lesion['volume_ml']:.2f} mL" in text
