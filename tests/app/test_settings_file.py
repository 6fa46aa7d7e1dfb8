import pytest

from prostate_cad.app.settings import Settings
from prostate_cad.app.settings_file import read_settings
from prostate_cad.operators.domain.errors import UsageError

CLEAN = "registration:\n  enabled: false\n  max_shift_mm: 8\n"


def read(tmp_path, content):
    path = tmp_path / "settings.yaml"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return read_settings(path)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        "# Site settings\n\nRegistration:\n    Enabled: no\n    Max-Shift-mm: '8.0'\nexport:\n",
        '{"registration": {"enabled": false, "max_shift_mm": 8e0}}',
    ],
)
def test_a_file_reads_the_same_however_it_was_typed(tmp_path, content):
    changed = read(tmp_path, content).model_dump(exclude_defaults=True)
    assert changed == {"registration": {"enabled": False, "max_shift_mm": 8.0}}


def test_an_empty_file_gives_the_defaults(tmp_path):
    assert read(tmp_path, "# nothing yet\n") == Settings()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("registration:\n  max_shfit_mm: 8", r"registration.max_shfit_mm is not a setting .*max_shift_mm\?"),
        ("max_shift_mm: 8", r"did you mean registration.max_shift_mm"),
        ("registration:\n  max_shift_mm: -1", r"registration.max_shift_mm is -1, but .* greater than 0"),
        ("registration:\n  max_shift_mm: 8,5", r"is '8,5', but .* number"),
        (CLEAN + CLEAN, r"line 4: registration is given twice"),
        ("registration:\n\tenabled: false", r"line 2"),
        ("registration: off", r"registration must hold lines"),
        ("- registration", r"the file must hold lines"),
        (b"# r\xe9glages\n", r"not UTF-8"),
    ],
)
def test_a_mistake_is_named(tmp_path, content, message):
    with pytest.raises(UsageError, match=message):
        read(tmp_path, content)
