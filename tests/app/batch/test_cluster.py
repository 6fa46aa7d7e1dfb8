import os
import signal

import psutil
import pytest
from distributed import Client, LocalCluster

from support.archives import add_study, partial_folders, results, run, start_run, summary
from support.orthanc import eventually, free_port

pytestmark = pytest.mark.acceptance


@pytest.fixture(scope="module")
def archive(tmp_path_factory, phantom_study):
    tree = tmp_path_factory.mktemp("archive")
    for seed in range(4):
        add_study(tree, phantom_study, seed)
    return tree


@pytest.fixture(scope="module")
def by_one_process(archive, tmp_path_factory):
    output = tmp_path_factory.mktemp("alone")
    assert run(archive, "-o", output, "--jobs", 1).returncode == 0
    return results(output)


@pytest.fixture
def client():
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster,
        Client(cluster) as client,
    ):
        yield client


def workers(client):
    return [psutil.Process(pid) for pid in client.run(lambda: psutil.Process().pid).values()]


def start_and_wait_for_both_workers(archive, output, client):
    process = start_run(archive, "-o", output, "--scheduler", client.scheduler.address)
    eventually(lambda: len(partial_folders(output)) == 2 or process.poll() is not None)
    assert process.poll() is None, process.communicate()
    return process


def test_a_cluster_gives_the_same_results_though_a_worker_is_lost(archive, by_one_process, client, tmp_path):
    victim = workers(client)[0]
    process = start_and_wait_for_both_workers(archive, tmp_path, client)
    victim.kill()
    stderr = process.communicate()[1]
    assert process.returncode == 0, stderr
    assert results(tmp_path) == by_one_process
    assert partial_folders(tmp_path) == []


def test_ctrl_c_frees_the_cluster_for_the_next_run(archive, by_one_process, client, tmp_path):
    process = start_and_wait_for_both_workers(archive, tmp_path, client)
    process.send_signal(signal.SIGINT)
    assert "Traceback" not in process.communicate()[1]
    assert process.returncode == 130
    assert [worker.children() for worker in workers(client)] == [[], []]
    assert partial_folders(tmp_path) == []
    assert "pending" in {row["status"] for row in summary(tmp_path).values()}

    assert run(archive, "-o", tmp_path, "--scheduler", client.scheduler.address).returncode == 0
    assert results(tmp_path) == by_one_process


def test_a_lost_scheduler_stops_the_run(archive, client, tmp_path):
    process = start_and_wait_for_both_workers(archive, tmp_path, client)
    client.shutdown()
    stderr = process.communicate()[1]
    assert process.returncode == 1
    assert stderr.splitlines()[-1].startswith("Error: ")
    assert "failed" not in {row["status"] for row in summary(tmp_path).values()}


def test_an_address_with_no_scheduler_is_a_wrong_call(archive, tmp_path):
    address = f"tcp://127.0.0.1:{free_port()}"
    impatient = os.environ | {"DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT": "1s"}
    done = run(archive, "-o", tmp_path, "--scheduler", address, env=impatient)
    assert (done.returncode, done.stderr) == (2, f"Error: No Dask scheduler answers at {address}.\n")
