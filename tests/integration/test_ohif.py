"""OHIF, fed by a real Orthanc, draws the SEG and the probability map on the anatomy."""

import json
import subprocess
import tarfile
from urllib.parse import urlsplit

import pytest

pytestmark = pytest.mark.acceptance

OHIF = "@ohif/app@3.12.10"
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
