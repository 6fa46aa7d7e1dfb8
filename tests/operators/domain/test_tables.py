import csv

import pytest
from hypothesis import given
from hypothesis import strategies as st

from prostate_cad.operators.domain.errors import DataError
from prostate_cad.operators.domain.tables import read_table, write_table

CLEAN = "case,grade group,psa\nZoë,1,4.5\nB 2,0,\n"


def read(tmp_path, text, encoding="utf-8"):
    (tmp_path / "t.csv").write_bytes(text.encode(encoding))
    rows = read_table(tmp_path / "t.csv", ["case"])
    return [(row.text("case"), row.flag("grade_group"), row.number("psa")) for row in rows]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CLEAN, "utf-8"),
        (CLEAN, "utf-8-sig"),
        (CLEAN.replace(" ", "\xa0"), "utf-8"),
        (CLEAN.replace(",", "\t").replace("\n", "\r\n"), "utf-16"),
        (CLEAN.replace("\n", "\r"), "utf-8"),
        ("sep=;\n" + CLEAN.replace(",", ";").replace(".", ","), "utf-8"),
        ("Case\n\n,,\n" + CLEAN + ",,\n\n", "utf-8"),
        ('" Case ", Grade-Group ,PSA,\n"Zoë", TRUE , "4,5",\nB 2,no,n/a,\n', "utf-8"),
        ("psa,case,Grade Group\n4.5e0,Zoë,1.0\npsa,case,Grade Group\nNaN,B 2,0\n", "utf-8"),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, text, encoding):
    assert read(tmp_path, text, encoding) == [("Zoë", True, 4.5), ("B 2", False, None)]


@pytest.mark.parametrize(
    ("text", "encoding", "message"),
    [
        ("", "utf-8", "header that names: case"),
        ("case,Case\n", "utf-8", "two columns named case"),
        (CLEAN, "cp1252", "line 2: case is not UTF-8"),
        (CLEAN.replace("4.5", "4,5"), "utf-8", "line 2: there are more cells"),
        (CLEAN.replace("4.5", '"1,234"'), "utf-8", "two ways"),
        (CLEAN.replace("4.5", "1e999"), "utf-8", "plain number"),
        (CLEAN.replace(",1,", ",2,"), "utf-8", "1 or 0"),
        (CLEAN.replace("Zo", '"Zo'), "utf-8", "never closed"),
    ],
)
def test_an_ambiguous_table_is_refused_with_the_cause(tmp_path, text, encoding, message):
    with pytest.raises(DataError, match=message):
        read(tmp_path, text, encoding)


def test_a_formula_is_written_as_text_and_a_negative_number_as_a_number(tmp_path):
    write_table(tmp_path / "t.csv", ["a", "b", "c", "d"], [["=1+1", -2.5, float("nan"), None]])
    assert list(csv.reader((tmp_path / "t.csv").read_text().splitlines()))[1] == ["'=1+1", "-2.5", "", ""]


@given(st.text('=+-@ab,;"é ', min_size=1).map(str.strip).filter(bool), st.floats(-1e6, 1e6))
def test_what_is_written_reads_back(tmp_path_factory, name, value):
    path = tmp_path_factory.mktemp("table") / "t.csv"
    write_table(path, ["case", "score"], [[name, value]])
    (row,) = read_table(path, ["case", "score"])
    assert (row.text("case"), row.number("score")) == (name, pytest.approx(value, rel=1e-7))
