"""With a real scheduler and two workers, on the loopback interface."""

import json
import subprocess
import sys
import threading
import time

import pytest

import face3dx as fx

distributed = pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    home = tmp_path_factory.mktemp("cluster")
    shared = [
        "--scheduler-file",
        "scheduler.json",
        "--host",
        "127.0.0.1",
        "--no-dashboard",
        "--dashboard-address",
        "127.0.0.1:0",
    ]
    commands = [["scheduler", "--port", "0"], *[["worker", "--no-nanny", "--nthreads", "1"]] * 2]
    processes = [
        subprocess.Popen(
            [sys.executable, "-m", "dask", *command, *shared], cwd=home, stderr=subprocess.DEVNULL
        )
        for command in commands
    ]
    try:
        with distributed.Client(scheduler_file=str(home / "scheduler.json"), timeout=60) as client:
            client.wait_for_workers(2, timeout=60)
            yield client, processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_joblibs_backend_trains_and_enrols_as_threads_do(cluster, people, tmp_path):
    from joblib import parallel_config

    def made(name):
        data = people[:6]
        model = fx.train(data.scans, data.subjects)
        model.save(tmp_path / f"{name}.f3m")
        gallery = fx.Gallery(tmp_path / f"{name}.db", model)
        gallery.enroll_all(people.scans[6::3], people.subjects[6::3])
        return (tmp_path / f"{name}.f3m").read_bytes(), gallery.identify(people.scans[7])

    local = made("local")
    with parallel_config(backend="dask"), distributed.get_task_stream() as tasks:
        assert made("remote") == local
    assert tasks.data


def test_a_study_on_the_cluster_is_the_local_one(cluster, folder, face3dx):
    command = "study", folder, "--paper", "2008", "--json", "-"
    with distributed.get_task_stream() as tasks:
        remote = face3dx(*command, "--scheduler", cluster[0].scheduler.address)
    assert tasks.data and json.loads(remote.stdout) == json.loads(face3dx(*command).stdout)


def test_the_result_is_the_local_one_though_a_worker_dies(cluster, folder, face3dx):
    client, workers = cluster
    killed = []

    def kill_one_at_work():
        deadline = time.monotonic() + 60
        while not killed and time.monotonic() < deadline:
            if all(client.processing().values()):
                workers[0].kill()
                killed.append(workers[0])
            time.sleep(0.01)

    killer = threading.Thread(target=kill_one_at_work)
    killer.start()
    remote = face3dx("evaluate", folder, "--scheduler", client.scheduler.address, "--json", "-")
    killer.join()
    assert killed and remote.returncode == 0
    assert json.loads(remote.stdout) == json.loads(
        face3dx("evaluate", folder, "--json", "-").stdout
    )
