import pytest

from prostate_cad.app.settings import Settings
from prostate_cad.app.settings_file import read_settings
from prostate_cad.operators.domain.errors import UsageError

CLEAN = "time_s,plasma_mM\n0,0\n10,0.1\n20,8.5\n40,2\n200,1\n"


def settings_with(folder, table):
    folder.mkdir(exist_ok=True)
    (folder / "aif.csv").write_text(table)
    (folder / "settings.yaml").write_text("maps:\n  input_function: aif.csv\n")
    return read_settings(folder / "settings.yaml")


def test_the_values_and_not_the_path_enter_the_dump_that_makes_the_key(tmp_path):
    first, copy, other = (
        settings_with(tmp_path / name, table).model_dump(mode="json")
        for name, table in {"a": CLEAN, "b": CLEAN, "c": CLEAN.replace("8.5", "8.6")}.items()
    )
    assert first == copy != other
    assert first["maps"]["input_function"]["concentrations_mm"] == [0, 0.1, 8.5, 2, 1]
    assert Settings.model_validate(first).model_dump(mode="json") == first


def test_a_spreadsheets_table_reads_like_a_clean_one(tmp_path):
    saved = "Femoral artery\n\nPlasma (mM);Time (s)\n1;200\n0;0\n0,1;10\n;\n8,5;20\n2;40\n"
    assert settings_with(tmp_path, saved) == settings_with(tmp_path, CLEAN)


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (CLEAN.replace("time_s", "time"), "header that names: time_s"),
        (CLEAN.replace("plasma_mM", "signal"), "plasma_mM or blood_mM"),
        ("time_s,plasma_mM\n", "plasma_mM or blood_mM"),
        (CLEAN.replace("8.5", ""), "line 4: both a time and a concentration"),
        (CLEAN.replace("40,", "20,"), "one concentration for each time"),
        (CLEAN.replace("8.5", "8500"), "peaks at 8500"),
        (CLEAN.replace("0,0\n10,0.1\n", ""), "must start before the bolus"),
        (CLEAN.replace("200,", "50,"), "ends 40 s after"),
    ],
)
def test_a_wrong_table_is_a_wrong_call_that_names_the_cause(tmp_path, table, cause):
    with pytest.raises(UsageError, match=cause):
        settings_with(tmp_path, table)
