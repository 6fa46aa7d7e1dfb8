"""The images, built and run with buildah, in a network namespace that has loopback alone."""

import json
import os
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
import yaml

from support.archives import SMALL, results, run
from support.orthanc import QUICK_DICOM, eventually

pytestmark = pytest.mark.acceptance

ROOT = Path(__file__).parents[2]
TOOLS = "/var/holoscan/tools"
PASSWORD = "0123abcd"


def buildah(*arguments):
    return subprocess.run(["buildah", *arguments], check=True, capture_output=True, text=True).stdout.strip()


@pytest.fixture(scope="module")
def offline(program):
    """The start of a command that runs in the namespace."""
    if os.geteuid():
        pytest.skip("needs root, for debootstrap and a network namespace")
    script = f"{program('ip')} link set lo up && echo up && exec cat"
    command = ["unshare", "--net", "sh", "-c", script]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        assert holder.stdout.readline() == b"up\n"
        yield ["nsenter", f"--net=/proc/{holder.pid}/ns/net"]


@contextmanager
def container_of(image, offline, *build_options):
    """Gives a function that makes the command line which runs something in the container."""
    subprocess.run([ROOT / "deploy/build-image.sh", image, *build_options], check=True)
    name = buildah("from", "--pull-never", image)

    def command(*arguments, options=()):
        return [*offline, "buildah", "run", "--isolation", "chroot", *options, name, *arguments]

    try:
        yield command
    finally:
        buildah("rm", name)


@pytest.fixture(scope="module")
def in_map(program, offline):
    program("buildah"), program("debootstrap")
    with container_of("prostate-cad", offline) as command:
        yield command


def ended(command):
    return subprocess.run(command, capture_output=True, text=True)


def mounts(study, output):
    output.mkdir(exist_ok=True)
    output.chmod(0o777)
    subprocess.run(["chmod", "-R", "a+rX", study], check=True)
    return ["-v", f"{study}:/var/holoscan/input:ro", "-v", f"{output}:/var/holoscan/output"]


def test_a_real_study_gives_the_same_result_as_in_a_folder(in_map, real_study, tmp_path):
    study = real_study("ProstateX-0000")
    done = ended(in_map(TOOLS, options=mounts(study, tmp_path / "map")))
    assert done.returncode == 0, done.stderr
    assert run(study, "-o", tmp_path / "folder").returncode == 0
    assert results(tmp_path / "map") == results(tmp_path / "folder")
    assert {path.stat().st_uid for path in (tmp_path / "map").rglob("*")} == {1000}


def test_any_user_can_run_it(in_map, phantom_study, tmp_path):
    options = [*mounts(phantom_study(**SMALL), tmp_path), "--user", "4321:4321"]
    done = ended(in_map(TOOLS, "--psa", "5", options=options))
    assert done.returncode == 0, done.stderr
    assert [result["psa_ng_ml"] for result in results(tmp_path).values()] == [5]


def test_the_exit_code_is_passed_on(in_map):
    assert ended(in_map(TOOLS)).returncode == 1  # The input is empty.
    assert ended(in_map(TOOLS, "--no-such-option")).returncode == 2


def test_the_system_has_no_cuda(in_map):
    libraries = ended(in_map("ldconfig", "-p")).stdout
    assert "libc.so" in libraries
    assert "cuda" not in libraries


def test_the_package_shows_and_extracts_itself(in_map, tmp_path):
    """/var/run is a link to /run, which buildah would follow out of the container."""
    whole, part = tmp_path / "whole", tmp_path / "part"
    for folder, place in ((whole, "export"), (part, "export/config")):
        folder.mkdir()
        folder.chmod(0o777)
        subprocess.run(
            in_map(TOOLS, "extract", options=["-v", f"{folder}:/run/holoscan/{place}"]), check=True
        )
    assert sorted(path.name for path in part.iterdir()) == ["app.json", "app.yaml", "pkg.json"]
    for name in ("app/__main__.py", "models/LICENSE.md", "models/gland/network.onnx", "docs/LICENSE"):
        assert (whole / name).is_file()
    assert ended(in_map(TOOLS, "show", "pkg")).stdout == (whole / "config/pkg.json").read_text()
    assert "non-commercial" in ended(in_map(TOOLS, "help")).stdout
    assert "HOLOSCAN_INPUT_PATH=/var/holoscan/input" in ended(in_map(TOOLS, "env")).stdout


@contextmanager
def service(command, name, *arguments):
    """Runs with the variables that the compose file gives it. The two share a host here."""
    variables = yaml.safe_load((ROOT / "deploy/compose.yaml").read_bytes())["services"][name]["environment"]
    script = "".join(f'echo "--env={key}={value}";' for key, value in variables.items())
    lines = subprocess.check_output(["sh", "-c", script], env={"ORTHANC_PASSWORD": PASSWORD}, text=True)
    options = lines.replace("//orthanc:", "//127.0.0.1:").split()
    with subprocess.Popen(command(*arguments, options=options), process_group=0) as process:
        try:
            yield lambda *other: ended(command(*other, options=options))
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGTERM)


def test_the_compose_files_services_analyse_a_study(in_map, offline, program, phantom_study):
    worker = yaml.safe_load((ROOT / "deploy/compose.yaml").read_bytes())["services"]["worker"]
    image = "prostate-cad-orthanc"
    with container_of(image, offline, "--file", "deploy/orthanc/Dockerfile") as in_orthanc:
        start = json.loads(buildah("inspect", "--type", "image", image))["OCIv1"]["config"]["Cmd"]
        assert "ORTHANC_PASSWORD: must be set" in ended(in_orthanc(*start)).stderr
        with (
            service(in_orthanc, "orthanc", *start),
            service(in_map, "worker", TOOLS, *worker["command"]) as in_worker,
        ):
            eventually(lambda: in_worker(*worker["healthcheck"]["test"][1:]).returncode == 0)
            send = [program("storescu"), "-R", "+sd", "+r", "127.0.0.1", "4242", phantom_study(**SMALL)]
            subprocess.run([*offline, *send], check=True, env=QUICK_DICOM)
            eventually(lambda: "1 done" in in_worker("prostate-cad", "jobs").stdout, 300)

            def series(user):
                script = (
                    f"import httpx; print(httpx.get('http://127.0.0.1:8042/series?expand', auth={user}).text)"
                )
                return ended([*offline, sys.executable, "-c", script]).stdout

            assert "RESEARCH" in series(("orthanc", PASSWORD))
            assert series(("orthanc", "orthanc")).strip() == ""
