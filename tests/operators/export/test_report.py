import re
import subprocess
from dataclasses import replace
from io import BytesIO
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from reportlab.pdfgen.canvas import Canvas

from prostate_cad.app.research.phantom.description import PhantomLesion
from prostate_cad.operators.export import pdf_text as text_module
from prostate_cad.operators.export.pdf_text import write
from support.measured import DOZEN, classified, exported, only, partly_assessed, pdf_picture, pdf_text

WARNINGS = tuple(
    f"Warning {n} is as long as real ones get, {'and goes on ' * 14}to its end." for n in range(14)
)


def report(case, folder):
    return exported(case, folder, **only("report_file")).folder / "report.pdf"


def named(name):
    case = classified(t2w_pixels=63)
    case.inputs.t2w_images[0].PatientName = name
    return case


def assert_one_clean_page(program, path):
    """No word lies on another, or in the margin."""
    boxes = subprocess.check_output([program("pdftotext"), "-bbox", path, "-"], encoding="utf-8")
    assert boxes.count("<page ") == 1
    words = re.findall(r'xMin="(.*?)" yMin="(.*?)" xMax="(.*?)" yMax="(.*?)">(.*?)<', boxes)
    places = np.array([word[:4] for word in words], float)
    assert (places[:, :2] > 25).all() and (places[:, 2:] < (570, 817)).all()
    for (a, first), (b, second) in combinations(zip(places.tolist(), words, strict=True), 2):
        assert min(a[2], b[2]) - max(a[0], b[0]) < 1 or min(a[3], b[3]) - max(a[1], b[1]) < 1.5, (
            first,
            second,
        )


@pytest.mark.parametrize("count", [0, 1, 2, 5, 12])
@pytest.mark.parametrize("warnings", [(), WARNINGS], ids=["plain", "crowded"])
def test_it_is_one_clean_page_with_every_lesion_and_warning(count, warnings, program, tmp_path):
    path = report(classified(lesions=DOZEN[:count], t2w_pixels=63).noted(*warnings), tmp_path)
    assert_one_clean_page(program, path)
    text = pdf_text(program, path)
    assert re.findall(r"Lesion (\d+):", text) == [str(rank + 1) for rank in range(count)]
    assert (
        text.count("to its end.") + text.count("to its\n")
        >= len(warnings)
        == len(re.findall(r"Warning \d", text))
    )
    for phrase in ("For research use only", "untreated glands", "1 t2_tse_tra", "classifier 0123456789ab"):
        assert phrase in text


def test_lesions_past_a_dozen_are_counted(program, tmp_path):
    more = (*DOZEN, PhantomLesion((0, 0, 4.5), 6), PhantomLesion((0, 0, -4.5), 6))
    path = report(classified(lesions=more, t2w_pixels=63), tmp_path)
    assert_one_clean_page(program, path)
    assert re.search("14 suspicious lesions.*2 more", pdf_text(program, path), re.DOTALL)


def test_no_lesion_does_not_read_as_no_cancer(program, tmp_path):
    case = classified(lesions=(), t2w_pixels=63)
    text = pdf_text(program, report(case, tmp_path))
    assert "No lesion found." in text and "does not rule out cancer" in text
    assert "no cancer" not in text.lower()
    text = pdf_text(program, report(partly_assessed(case), tmp_path))
    assert "No lesion found in the part assessed." in text and re.search(r"Not assessed +1\.\d+ mL", text)


def test_a_study_with_no_high_b_image_still_gets_its_report(program, tmp_path):
    case = classified(t2w_pixels=63)
    text = pdf_text(
        program, report(replace(case, maps={"adc": case.maps["adc"]}, parameters=("adc",)), tmp_path)
    )
    assert "Lesion 1: L mid PZpl" in text and "b = 1400" not in text


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("Nguyễn^Văn^Đức", "Nguyễn, Văn Đức"),
        ("Иванов^Пётр", "Иванов, Пётр"),
        ("Yamada^Tarou=山田^太郎=やまだ^たろう", "Yamada, Tarou = 山田 太郎 = やまだ たろう"),
        ("홍^길동", "홍 길동"),
        ("शर्मा^प्रिया", "शर्मा प्रिया"),
        ("<b>&amp;</b>^) Tj {{7*7}}", "<b>&amp;</b>, ) Tj {{7*7}}"),
    ],
)
def test_a_name_reads_back_as_written(name, shown, program, tmp_path):
    program("fc-match")
    text = pdf_text(program, report(named(name), tmp_path))
    assert shown.replace(" ", "") in text.replace(" ", "")


def drawn(program, text, folder):
    canvas = Canvas(str(folder / "text.pdf"), (200, 40))
    write(canvas, 4, 12, text, 24)
    canvas.save()
    return pdf_picture(program, folder / "text.pdf", dpi=144).mean(axis=2) < 128


def test_each_character_gets_a_glyph_of_its_own(program, tmp_path):
    """A font that lacks them would draw the same box for all."""
    program("fc-match")
    pictures = [drawn(program, character, tmp_path) for character in "山田홍길सपกข"]
    assert len({picture.tobytes() for picture in pictures}) == len(pictures)


def test_hebrew_runs_from_right_to_left(program, tmp_path):
    ink = drawn(program, "ליייי", tmp_path)  # Only the first letter rises above the others.
    rows, columns = np.nonzero(ink)
    assert columns[rows.argmin()] > (columns.min() + columns.max()) / 2


@pytest.mark.parametrize(
    ("name", "shown"), [("山田", "山田"), ("홍길동", "홍길동"), ("小东", "小东"), ("กข", "[U+0E01]")]
)
def test_with_no_font_installed_a_name_is_still_not_garbled(name, shown, program, tmp_path, monkeypatch):
    monkeypatch.setattr(text_module, "system_font", lambda *_: None)
    drawn(program, name, tmp_path)
    assert shown in pdf_text(program, tmp_path / "text.pdf")


@given(st.text(max_size=8))
def test_any_text_can_be_drawn(text):
    buffer = BytesIO()
    canvas = Canvas(buffer)
    write(canvas, 10, 10, text, 10, max_width=50)
    canvas.save()
    assert buffer.getvalue().rstrip().endswith(b"%%EOF")
