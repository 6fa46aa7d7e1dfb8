import pytest
from pydantic import ValidationError

from prostate_cad.operators.export.options import ExportOptions
from support.measured import classified, exported, only

FILES = {
    "segmentation": {"segmentation.dcm"},
    "probability_map": {"probability.dcm"},
    "parameter_maps": {"adc.dcm", "highb.dcm", "ktrans.dcm"},
    "overlay": {f"overlay-{number:03}.dcm" for number in range(1, 21)},
    "structure_set": {"structures.dcm"},
    "structure_set_to_pacs": set(),
    "report": {"report.dcm"},
    "report_file": {"report.pdf"},
    "html": {"report.html"},
}


def names(folder):
    return {path.name for path in folder.iterdir()}


@pytest.mark.parametrize("output", FILES)
def test_each_switch_gives_its_own_files(output, tmp_path):
    exported(classified(t2w_pixels=63), tmp_path, **only(output))
    assert names(tmp_path) == FILES[output]


@pytest.mark.parametrize("wanted", [False, True])
def test_a_pacs_gets_dicom_alone_and_a_structure_set_only_on_request(wanted, tmp_path):
    options = ExportOptions(nifti=True, **({"structure_set_to_pacs": True} if wanted else {})).for_pacs()
    exported(classified(t2w_pixels=63), tmp_path, **dict(options))
    dicom = {name for files in FILES.values() for name in files if name.endswith(".dcm")} | {
        "measurements.dcm"
    }
    assert names(tmp_path) == (dicom if wanted else dicom - {"structures.dcm"})


def test_measurements_may_not_refer_to_a_seg_that_is_not_written():
    with pytest.raises(ValidationError, match="refers to the SEG"):
        ExportOptions(segmentation=False)
