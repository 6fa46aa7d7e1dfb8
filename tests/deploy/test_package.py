"""What the MAP says of itself, checked without building it."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

from prostate_cad.operators.domain.version import VERSION

ROOT = Path(__file__).parents[2]
DOCKERFILE = (ROOT / "Dockerfile").read_text()


def test_the_manifests_describe_this_version_and_the_images_paths(tmp_path):
    variables = dict(re.findall(r"(HOLOSCAN_\w+)=(\S+)", DOCKERFILE))
    variables["HOLOSCAN_MODEL_PATH"] = str(ROOT / "model_artifacts")
    command = [sys.executable, "deploy/map/manifests.py", "app.yaml", tmp_path]
    subprocess.run(command, cwd=ROOT, env=os.environ | variables, check=True)
    app, package = (json.loads((tmp_path / name).read_bytes()) for name in ("app.json", "pkg.json"))
    assert app["version"] == package["version"] == VERSION
    assert f'org.opencontainers.image.version="{VERSION}"' in DOCKERFILE
    assert (app["type"], app["command"]) == ("application", "python3 /opt/holoscan/app")
    assert (app["input"]["path"], app["output"]["path"]) == ("/var/holoscan/input", "/var/holoscan/output")
    assert package["resources"]["gpu"] == 0
    assert {"gland", "classifier"} <= {model["name"] for model in package["models"]}
