"""OHIF, fed by a real Orthanc, draws the SEG and the probability map on the anatomy."""

import json
import subprocess
import tarfile
from io import BytesIO
from urllib.parse import urlsplit

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

from prostate_cad.app.research.phantom.description import PhantomLesion
from prostate_cad.operators.domain.volume import dice
from support.browser import browser_page
from support.measured import classified, exported, partly_assessed
from support.orthanc import DICOMWEB, OrthancServer, eventually

pytestmark = pytest.mark.acceptance

OHIF = "@ohif/app@3.12.10"
CENTRE_LPS_MM = np.array([12.0, 7.0, 7.5])  # Off every plane of symmetry, so that any mirroring shows.
REACH_MM = 9
DIAGONAL = np.array([1, 1, 0])
VIEWPORT = (
    "window.services?.cornerstoneViewportService"
    ".getCornerstoneViewport(services.viewportGridService.getActiveViewportId())"
)
SOURCE = {"qidoRoot": "/dicom-web", "wadoRoot": "/dicom-web", "imageRendering": "wadors"}
CONFIG = {
    "extensions": [],
    "modes": [],
    "maxNumberOfWebWorkers": 1,
    "investigationalUseDialog": {"option": "never"},
    "defaultDataSourceName": "orthanc",
    "dataSources": [
        {
            "namespace": "@ohif/extension-default.dataSourcesModule.dicomweb",
            "sourceName": "orthanc",
            "configuration": SOURCE
            | {"name": "orthanc", "thumbnailRendering": "wadors", "enableStudyLazyLoad": True}
            | {"bulkDataURI": {"enabled": True}, "omitQuotationForMultipartRequest": True},
        }
    ],
}
# As shipped, both of these point at outside hosts.
REPLACED = {"app-config.js": f"window.config = {json.dumps(CONFIG)};", "init-service-worker.js": ""}


@pytest.fixture(scope="module")
def ohif(program, tmp_path_factory):
    folder = tmp_path_factory.mktemp("ohif")
    subprocess.run([program("npm"), "pack", OHIF], cwd=folder, check=True, capture_output=True)
    with tarfile.open(next(folder.glob("*.tgz"))) as package:
        package.extractall(folder, filter="data")
    for name, text in REPLACED.items():
        (folder / "package/dist" / name).write_text(text)
    return folder / "package/dist"


def serve_beside(page, ohif):
    """Answers for OHIF's files at Orthanc's own address, so that the two share an origin."""

    def answer(route):
        path = ohif / urlsplit(route.request.url).path.lstrip("/")
        route.fulfill(path=path if path.is_file() else ohif / "index.html")

    page.context.route(lambda url: "/dicom-web/" not in url, answer)


def shown(page, lps_mm, reach_mm):
    """The viewport's pixels (RGB) in a square about a position, on the slice through it."""
    page.evaluate(f"{VIEWPORT}.jumpToWorld({lps_mm.tolist()}); {VIEWPORT}.render()")
    corners = [
        page.evaluate(f"{VIEWPORT}.worldToCanvas({(lps_mm + reach * DIAGONAL).tolist()})")
        for reach in (-reach_mm, reach_mm)
    ]
    left, top = np.min(corners, axis=0)
    right, bottom = np.max(corners, axis=0)
    picture = Image.open(BytesIO(page.locator("canvas.cornerstone-canvas").first.screenshot()))
    return np.asarray(picture.convert("RGB").resize((128, 128), box=(left, top, right, bottom))).astype(int)


def assert_on_the_dark_ball(page, dark):
    """OHIF draws in its own time, so this waits for a colour to appear."""
    eventually(lambda: warm(shown(page, CENTRE_LPS_MM, REACH_MM)).sum() > dark.sum() / 2, 300)
    drawn = ndimage.binary_fill_holes(warm(shown(page, CENTRE_LPS_MM, REACH_MM)))
    assert dice(drawn, dark) > 0.85
    assert not warm(shown(page, CENTRE_LPS_MM * (1, 1, -1), REACH_MM)).any()
    assert not warm(shown(page, CENTRE_LPS_MM * (-1, 1, 1), REACH_MM)).any()


def warm(rgb):
    """Red in the SEG, and orange in the map."""
    return (rgb[..., 0] - rgb[..., 1] > 30) & (rgb[..., 0] - rgb[..., 2] > 50)


def test_the_seg_and_the_map_lie_on_the_lesion(ohif, program, tmp_path):
    case = classified(lesions=(PhantomLesion(tuple(CENTRE_LPS_MM.tolist()), 11),), reversed_slices=True)
    case = exported(partly_assessed(case), tmp_path / "study")
    for image in case.inputs.t2w_images:
        image.save_as(case.folder / f"t2w-{image.InstanceNumber}.dcm")
    with (
        OrthancServer(program("Orthanc"), tmp_path / "orthanc", Plugins=[DICOMWEB]) as orthanc,
        browser_page(program("chromium"), "--enable-unsafe-swiftshader") as page,
    ):
        orthanc.upload(case.folder.glob("*.dcm"))
        serve_beside(page, ohif)
        page.goto(f"{orthanc.url}/viewer?StudyInstanceUIDs={image.StudyInstanceUID}")
        page.get_by_text("Skip all").click()
        page.wait_for_function(f"{VIEWPORT}?.viewportStatus === 'rendered'")

        # The truth is the lesion as OHIF itself shows it on the T2w, before any result is opened.
        eventually(lambda: page.wait_for_timeout(1000) or shown(page, CENTRE_LPS_MM, 1).mean() < 60)
        grey = shown(page, CENTRE_LPS_MM, REACH_MM)[..., 0]
        middle = len(grey) // 2
        pieces = ndimage.label(ndimage.binary_opening(grey < 1.35 * grey[middle, middle], iterations=12))[0]
        dark = pieces == pieces[middle, middle]
        assert dark.mean() == pytest.approx(np.pi * 5.5**2 / (2 * REACH_MM) ** 2, rel=0.25)

        page.get_by_text("RESEARCH segmentation").dblclick()
        page.get_by_text("Yes", exact=True).click()
        page.get_by_text("Yes", exact=True).wait_for(state="hidden")
        assert_on_the_dark_ball(page, dark)
        page.screenshot(path=tmp_path / "segmentation.png")

        page.reload()
        page.get_by_text("RESEARCH probability").dblclick()
        page.wait_for_function(
            f"{VIEWPORT}?.getActors().some(actor => actor.referencedId?.startsWith('pmap'))"
        )
        assert_on_the_dark_ball(page, dark)
        page.screenshot(path=tmp_path / "probability.png")
