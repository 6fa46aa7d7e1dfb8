"""A study in the MAP, from the container's start. deploy/build-image.sh builds the image."""

import shutil
import subprocess
from functools import partial

from .cost import cost_of
from .harness import Bench, UnavailableError
from .inputs import described

IMAGE = "localhost/prostate-cad"


def measure(bench: Bench) -> None:
    if not shutil.which("buildah") or _buildah("inspect", "--type", "image", IMAGE).returncode:
        raise UnavailableError("needs the image that deploy/build-image.sh builds")
    container = _buildah("from", "--pull-never", IMAGE).stdout.strip()
    try:
        for size in bench.sizes:
            study, output = bench.study(size), bench.scratch()
            output.chmod(0o777)
            mounts = ["-v", f"{study}:/var/holoscan/input:ro", "-v", f"{output}:/var/holoscan/output"]
            command = ["buildah", "run", "--isolation", "chroot", *mounts, container, "/var/holoscan/tools"]
            bench.record("the container", size, partial(cost_of, command), note=described(study))
    finally:
        _buildah("rm", container)


def _buildah(*arguments: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(["buildah", *arguments], capture_output=True, text=True)
