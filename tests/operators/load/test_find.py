import pickle
import shutil
import tracemalloc
import zipfile
from io import BytesIO

import pytest

from prostate_cad.operators.domain.errors import DataError, UsageError
from prostate_cad.operators.domain.own_objects import MANUFACTURER
from prostate_cad.operators.domain.study import StudyFiles
from prostate_cad.operators.load import files, instance, study
from prostate_cad.operators.load.find import find_studies
from prostate_cad.operators.load.study import load_study
from support.reading import load


def as_bytes(dataset):
    stream = BytesIO()
    dataset.save_as(stream)
    return stream.getvalue()


def write(folder, *datasets):
    folder.mkdir(parents=True, exist_ok=True)
    for dataset in datasets:
        dataset.save_as(folder / dataset.SOPInstanceUID)
    return folder


def count(found):
    return sum(len(series.instances) for series in load_study(pickle.loads(pickle.dumps(found))).series)


def test_studies_and_patients_in_one_folder_or_zip_are_kept_apart(image, tmp_path):
    folder = write(tmp_path / "in", image(), image(InstanceNumber=2), image(PatientID="2"))
    write(folder / "deeper", image(StudyInstanceUID="1.2.9"), image(InstanceNumber=3))
    shutil.make_archive(tmp_path / "in", "zip", folder)
    for path in (folder, tmp_path / "in.zip"):
        found = find_studies(path)
        assert [(one.uid, count(one), len(one.warnings)) for one in found] == [
            ("1.2.3", 3, 1),
            ("1.2.3_2", 1, 1),
            ("1.2.9", 1, 0),
        ]


def test_files_said_to_be_one_study_are_checked(image, tmp_path):
    write(tmp_path, image(), image(PatientID="2"))
    with pytest.raises(DataError, match="more than one patient"):
        load_study(StudyFiles.of_paths("1.2.3", tmp_path.iterdir()))


def test_the_headers_of_a_single_study_are_read_once(image, tmp_path, monkeypatch):
    write(tmp_path, *(image(InstanceNumber=number) for number in range(3)))
    parse, calls = instance.parse_file, []
    monkeypatch.setattr(instance, "parse_file", lambda *arguments: calls.append(1) or parse(*arguments))
    assert len(load(tmp_path).series[0].instances) == len(calls) == 3


def test_an_archive_takes_a_few_bytes_a_file(image, tmp_path):
    template = as_bytes(image(StudyInstanceUID="1.2.1000"))
    for number in range(1000, 1020):
        (tmp_path / str(number)).mkdir()
        for name in range(100):
            (tmp_path / str(number) / f"{name}.dcm").write_bytes(template.replace(b".1000", b".%d" % number))
    found = find_studies(tmp_path)
    assert len(found) == 20
    assert len(pickle.dumps(found)) < 10 * 2000


@pytest.mark.filterwarnings("ignore:Invalid value")
@pytest.mark.parametrize("uid", ["../../escape", "/etc", "..", ".hidden", "a/b", "1.2.", "1 2", "1.2.3_2"])
def test_a_uid_becomes_a_folder_of_its_own(image, tmp_path, uid):
    (found,) = find_studies(write(tmp_path, image(StudyInstanceUID=uid)))
    assert found.uid.replace("_", "").isalnum()
    assert load_study(found).uid == uid


def test_the_fingerprint_follows_the_images_and_not_our_results(image, tmp_path):
    def fingerprint():
        (found,) = find_studies(tmp_path)
        return found.fingerprint

    write(tmp_path, image())
    first = fingerprint()
    write(tmp_path / "out", image(Manufacturer=MANUFACTURER))
    (tmp_path / "result.json").write_text("{}")
    assert fingerprint() == first
    write(tmp_path, image(InstanceNumber=2))
    assert fingerprint() != first


def test_nothing_to_read(tmp_path):
    with pytest.raises(UsageError, match="does not exist"):
        find_studies(tmp_path / "absent")
    with pytest.raises(DataError, match="holds no DICOM study"):
        find_studies(tmp_path)
    (tmp_path / "Smith.dcm").write_bytes(bytes(128) + b"DICM" + bytes(500))
    with pytest.raises(DataError, match="too damaged to show their study"):
        find_studies(tmp_path)


def test_a_damaged_file_is_reported_to_the_studies_beside_it(image, tmp_path):
    write(tmp_path / "a", image(), image(StudyInstanceUID="1.2.4"))
    write(tmp_path / "b", image(StudyInstanceUID="1.2.5"))
    (tmp_path / "a" / "cut").write_bytes(as_bytes(image())[:200])
    assert [len(found.warnings) for found in find_studies(tmp_path)] == [1, 1, 0]


def test_files_that_have_gone_are_a_clear_error(image, tmp_path):
    write(tmp_path / "a", image(), image(StudyInstanceUID="1.2.9"))
    found = find_studies(tmp_path)
    shutil.rmtree(tmp_path / "a")
    with pytest.raises(DataError, match="moved or removed"):
        load_study(found[0])


def test_a_zip_writes_nothing(image, tmp_path):
    path = tmp_path / "in" / "study.zip"
    path.parent.mkdir()
    with zipfile.ZipFile(path, "w") as archive:
        for number, name in enumerate(("../escaped.dcm", f"{tmp_path}/absolute.dcm", "a\\..\\..\\b.dcm")):
            archive.writestr(name, as_bytes(image(InstanceNumber=number)))
    assert [one.source.pixels().shape for one in load(path).series[0].instances] == [(1, 2, 2)] * 3
    assert set(tmp_path.rglob("*")) == {path.parent, path}


def cut_off(path):
    path.write_bytes(path.read_bytes()[:-40])


def with_a_password(path):
    data = bytearray(path.read_bytes())
    data[data.index(b"PK\1\2") + 8] |= 1
    path.write_bytes(data)


def nested(path):
    inner = path.read_bytes()
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("inner.zip", inner)


@pytest.mark.parametrize(
    ("spoil", "cause"), [(cut_off, "cut off"), (with_a_password, "password"), (nested, "another zip")]
)
def test_a_zip_that_cannot_be_read_fails_alone(image, tmp_path, spoil, cause):
    path = tmp_path / "Smith.zip"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("a", as_bytes(image()))
    spoil(path)
    with pytest.raises(DataError, match=cause):
        find_studies(path)
    good, bad = find_studies(write(tmp_path, image()))
    assert count(good) == 1
    with pytest.raises(DataError, match=cause) as refusal:
        load_study(bad)
    assert "Smith" not in bad.uid + str(refusal.value)


@pytest.mark.parametrize(
    ("limit", "value", "message"),
    [
        ("MAX_FILES_IN_STUDY", 2, "has 3 files, more than the limit of 2"),
        ("MAX_FRAMES_IN_STUDY", 2, "more images than the limit of 2"),
        ("MAX_STUDY_BYTES", 1000, "The study takes"),
    ],
)
def test_limits_of_a_study(image, tmp_path, monkeypatch, limit, value, message):
    monkeypatch.setattr(study, limit, value)
    with pytest.raises(DataError, match=message):
        load(write(tmp_path, *(image(InstanceNumber=number) for number in range(3))))


def test_a_zip_of_too_many_files_is_refused_before_it_is_opened(tmp_path, monkeypatch):
    monkeypatch.setattr(zipfile, "ZIP_FILECOUNT_LIMIT", 2)  # So that it writes a Zip64 record.
    with zipfile.ZipFile(tmp_path / "many.zip", "w") as archive:
        for name in "abcd":
            archive.writestr(name, b"")
    monkeypatch.setattr(files, "MAX_FILES_IN_ZIP", 3)
    monkeypatch.delattr(zipfile, "ZipFile")
    with pytest.raises(DataError, match="holds 4 files, more than the limit of 3"):
        find_studies(tmp_path / "many.zip")


def test_a_file_that_unzips_past_the_limit_is_refused_in_little_memory(image, tmp_path):
    path = tmp_path / "large.zip"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("a.dcm", as_bytes(image()) + bytes(30_000_000))
        archive.getinfo("a.dcm").file_size = 3 * 2**30
    tracemalloc.start()
    with pytest.raises(DataError, match=r"takes 3\.0 GiB, more than the limit of 2 GiB"):
        load(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2_000_000
