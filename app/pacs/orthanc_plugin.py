"""prostate-cad's plugin for Orthanc. Name this file as "PythonScript" in Orthanc's configuration.

It runs in Orthanc's own Python, and needs only the standard library. It analyses nothing and calls nobody:
the worker, `prostate-cad serve`, calls Orthanc. Every route is behind Orthanc's own authentication.

    GET  /studies/{id}/prostate-cad            the study's status
    POST /studies/{id}/prostate-cad/analyse    asks the worker to analyse the study
    GET  /prostate-cad/wake                    for the worker: answers as soon as there is work
"""

import json
import threading
from contextlib import suppress
from typing import Any

import orthanc  # pyright: ignore[reportMissingImports]

STATUS, REQUEST = 9842, 9843  # Numbers of a study's metadata, as in status.py.
FORMAT_VERSION = 1
LONGEST_WAIT_S = 5.0  # Orthanc cannot stop while a request is open.

EXPLORER = """
$('#study').live('pagebeforecreate', function () {
  $('<ul data-role="listview" data-inset="true" data-theme="d" data-divider-theme="c">')
    .append('<li data-role="list-divider">Prostate CAD (research use only)</li>')
    .append('<li id="prostate-cad-status" style="white-space: normal"></li>')
    .append('<li data-icon="gear"><a href="#" id="prostate-cad-analyse">Analyse</a></li>')
    .insertAfter('#study-info');
});

(function () {
  var timer;
  function route() { return '../studies/' + encodeURIComponent($.mobile.pageData.uuid) + '/prostate-cad'; }
  function show(text) { $('#prostate-cad-status').text(text); }
  function refresh() {
    var asked = route();
    $.ajax({
      url: asked, dataType: 'json', cache: false, global: false,
      success: function (status) {
        if (asked === route()) show('Status: ' + status.state + (status.reason ? '. ' + status.reason : ''));
      },
      error: function () { show('Status: unknown'); }
    });
  }
  $('#study').live('pagebeforeshow', function () {
    show('');
    refresh();
    clearInterval(timer);
    timer = setInterval(refresh, 2000);
  });
  $('#study').live('pagehide', function () { clearInterval(timer); });
  $('#prostate-cad-analyse').live('click', function () {
    $.ajax({url: route() + '/analyse', type: 'POST', data: '', success: refresh});
    return false;
  });
})();
"""


class Wakes:
    """A count of the times that there was work, so that none is missed between two waits."""

    def __init__(self) -> None:
        self._count, self._changed = 0, threading.Condition()

    def add(self) -> None:
        with self._changed:
            self._count += 1
            self._changed.notify_all()

    def after(self, seen: str, timeout_s: float) -> str:
        with self._changed:
            self._changed.wait_for(lambda: str(self._count) != seen, timeout_s)
            return str(self._count)


wakes = Wakes()


def read(path: str) -> "bytes | None":
    try:
        return orthanc.RestApiGet(path)
    except (ValueError, orthanc.OrthancException):  # Which one depends on the Python plugin's version.
        return None


def status_of(study: str) -> dict:
    status = {"format_version": FORMAT_VERSION, "state": "not analysed", "reason": None}
    if read(f"/studies/{study}/metadata/{REQUEST}"):
        return {**status, "state": "requested"}
    return json.loads(read(f"/studies/{study}/metadata/{STATUS}") or "null") or status


def on_study(output: Any, uri: str, **request: Any) -> None:
    study = request["groups"][0]
    method = "POST" if uri.endswith("/analyse") else "GET"
    if request["method"] != method:
        output.SendMethodNotAllowed(method)
    elif not read(f"/studies/{study}"):
        output.SendHttpStatusCode(404)
    else:
        if method == "POST" and not read(f"/studies/{study}/metadata/{REQUEST}"):
            orthanc.RestApiPut(f"/studies/{study}/metadata/{REQUEST}", b"analyse")
            wakes.add()
        output.AnswerBuffer(json.dumps(status_of(study)), "application/json")


def on_wake(output: Any, uri: str, **request: Any) -> None:
    query, timeout_s = request.get("get", {}), LONGEST_WAIT_S
    with suppress(KeyError, ValueError):
        timeout_s = min(LONGEST_WAIT_S, float(query["timeout"]))
    output.AnswerBuffer(
        json.dumps({"wakes": wakes.after(query.get("seen", ""), timeout_s)}), "application/json"
    )


def on_change(change: int, level: int, resource: str) -> None:
    if change == orthanc.ChangeType.STABLE_STUDY:
        wakes.add()


orthanc.RegisterOnChangeCallback(on_change)
orthanc.RegisterRestCallback("/studies/([0-9a-f-]+)/prostate-cad", on_study)
orthanc.RegisterRestCallback("/studies/([0-9a-f-]+)/prostate-cad/analyse", on_study)
orthanc.RegisterRestCallback("/prostate-cad/wake", on_wake)
orthanc.ExtendOrthancExplorer(EXPLORER)
