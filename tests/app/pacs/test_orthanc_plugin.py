import json
import subprocess
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from support.orthanc import PLUGIN, PYTHON
from support.pacs import WHOLE_SET, Rig, tiny_series

pytestmark = pytest.mark.skipif(not PYTHON.exists(), reason="needs Orthanc's Python plugin")

# Clicks the plugin's button once the status shows, as a person would.
PERSON = """
orthanc.ExtendOrthancExplorer(EXPLORER + '''
var look = setInterval(function () {
  var status = $('#prostate-cad-status').text();
  if (/requested/.test(status)) { clearInterval(look); }
  else if (status && !$('#first').length) {
    $('<p id="first">').text(status).appendTo('body');
    $('#prostate-cad-analyse').click();
  }
}, 100);''')
"""


@pytest.fixture
def server(start_orthanc):
    return start_orthanc(**PLUGIN, AuthenticationEnabled=True, CheckRevisions=True)


def status(server, study):
    return server.get(f"/studies/{study}/prostate-cad")


def test_the_status_follows_the_job(server, rig):
    study = server.upload(tiny_series("1.1", "dwi"))
    assert status(server, study)["state"] == "not analysed"
    rig.until_idle()
    assert status(server, study) == {"format_version": 1, "state": "failed", "reason": "There is no T2w."}
    seen = []
    rig.pool.during = lambda: seen.append(status(server, study)["state"])
    server.upload(tiny_series("1.1"))
    rig.until_idle()
    assert [*seen, status(server, study)["state"]] == ["running", "done"]


def test_a_request_waits_for_the_worker_and_is_answered_once(server, rig):
    study = server.upload(tiny_series("1.1", BodyPartExamined="PELVIS"))
    rig.until_idle()
    for _ in range(2):
        assert server.http.post(f"/studies/{study}/prostate-cad/analyse").json()["state"] == "requested"
    server.kill()
    server.start()
    restarted = Rig(server, rig.state)
    restarted.until_idle()
    assert sorted(server.results(study).values()) == WHOLE_SET
    assert (status(server, study)["state"], len(restarted.pool.requests)) == ("done", 1)


def test_a_stable_study_ends_the_wait(server):
    seen = server.get("/prostate-cad/wake")["wakes"]
    assert server.get(f"/prostate-cad/wake?seen={seen}&timeout=0.01")["wakes"] == seen
    with ThreadPoolExecutor(1) as executor:
        waiting = executor.submit(server.get, f"/prostate-cad/wake?seen={seen}&timeout=nonsense")
        study = server.upload(tiny_series("1.1"))
        assert status(server, study)["state"] == "not analysed"
        assert not waiting.done()  # The wait holds up no other route.
        server.wait_until_stable(study)
        wakes = waiting.result()["wakes"]
    assert wakes != seen or server.get(f"/prostate-cad/wake?seen={seen}")["wakes"] != seen


def test_routes_need_the_password_a_study_and_the_right_method(server):
    route = f"/studies/{server.upload(tiny_series('1.1'))}/prostate-cad"
    with httpx.Client(base_url=server.url, trust_env=False) as stranger:
        for method, path in (("GET", route), ("POST", f"{route}/analyse"), ("GET", "/prostate-cad/wake")):
            assert stranger.request(method, path).status_code == 401
    assert server.http.get(f"{route}/analyse").status_code == 405
    assert server.http.post("/studies/0123-abcd/prostate-cad/analyse").status_code == 404
    assert server.get(route)["state"] == "not analysed"


def test_explorer_shows_the_status_as_text_and_its_button_asks(start_orthanc, program, tmp_path):
    script = tmp_path / "plugin.py"
    script.write_text(PLUGIN["PythonScript"].read_text() + PERSON)
    server = start_orthanc(**PLUGIN | {"PythonScript": script})
    study = server.upload(tiny_series("1.1"))
    failed = {"state": "failed", "reason": "No <b>T2w</b>."}
    server.http.put(f"/studies/{study}/metadata/9842", content=json.dumps(failed))
    browser = [program("chromium"), "--headless", "--no-sandbox", f"--user-data-dir={tmp_path / 'browser'}"]
    browser += ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    browser += [
        "--virtual-time-budget=5000",
        "--dump-dom",
        f"{server.url}/app/explorer.html#study?uuid={study}",
    ]
    page = subprocess.run(browser, capture_output=True, text=True, check=True, timeout=300).stdout
    assert '<p id="first">Status: failed. No &lt;b&gt;T2w&lt;/b&gt;.</p>' in page
    assert "Status: requested" in page
    assert status(server, study)["state"] == "requested"
