from io import BytesIO

import numpy as np
import pytest
from PIL import Image

from support.browser import browser_page
from support.measured import POSTURES, classified, exported, hot, only

MARKUP = "<img src=x onerror=alert(1)></script>{{7*7}}"


@pytest.fixture(scope="module")
def browser(program):
    with browser_page(program("chromium")) as page:
        events = []
        page.on(
            "request", lambda request: request.url.startswith(("data:", "file:")) or events.append(request)
        )
        for event in ("pageerror", "console", "dialog"):
            page.on(event, lambda happened: events.append(happened))
        yield page
        assert events == [], "the page must load nothing and raise nothing"


def t2w(browser):
    return browser.locator(".slice:visible svg").first


def coloured(browser):
    return hot(np.asarray(Image.open(BytesIO(t2w(browser).screenshot())).convert("RGB")))


def image_number(browser):
    return int(t2w(browser).get_by_text("T2w image").text_content().split()[-1])


@pytest.mark.parametrize("posture", POSTURES)
def test_it_opens_on_the_lesion_and_shows_it_under_the_l(browser, written, posture):
    case = written(posture)
    browser.goto((case.folder / "report.html").as_uri())
    lesion = case.findings.lesions[0]
    assert image_number(browser) == lesion.t2w_image_number
    cells = browser.locator("tbody td").all_inner_texts()
    assert cells[2:6] == ["left", "peripheral", "L mid PZpl", f"{lesion.volume_ml:.2f} mL"]
    colour = coloured(browser)
    assert np.nonzero(colour)[1].min() > colour.shape[1] / 2
    right, left = (t2w(browser).get_by_text(side, exact=True).bounding_box()["x"] for side in "RL")
    assert right < left


def test_the_wheel_the_keys_the_table_and_the_switch_work(browser, written):
    browser.goto((written().folder / "report.html").as_uri())
    start = image_number(browser)
    browser.keyboard.press("ArrowUp")
    assert image_number(browser) == start + 1
    t2w(browser).hover()
    browser.mouse.wheel(0, 100)
    browser.locator(".slice:visible").get_by_text(f"T2w image {start}", exact=True).wait_for()
    browser.locator("#slider").fill("0")
    browser.keyboard.press("ArrowDown")
    assert image_number(browser) == 1
    assert not coloured(browser).any()
    browser.locator("tbody tr").click()
    assert image_number(browser) == start
    browser.locator("#colour").uncheck()
    assert not coloured(browser).any()


def test_markup_in_a_name_or_a_warning_stays_text(browser, tmp_path):
    case = classified(lesions=(), t2w_pixels=63).noted(MARKUP)
    case.inputs.t2w_images[0].PatientName = "山田^<i>&amp;</i>"
    case.inputs.t2w_images[0].PatientID = MARKUP
    exported(case, tmp_path, **only("html"))
    browser.goto((tmp_path / "report.html").as_uri())
    assert browser.locator("h1").inner_text() == "山田 <i>&amp;</i>"
    assert browser.locator("body").inner_text().count(MARKUP) == 2
    assert browser.locator("h2").inner_text() == "No lesion found. This does not rule out cancer."
