"""The default number of workers, and Ctrl-C while they start."""

import os
import subprocess
import sys
from types import SimpleNamespace

import pytest

from farshore.common import memory
from farshore.common.workers import default_processes

GB = 1 << 30


@pytest.mark.parametrize(
    ("free", "membership", "limits", "expected"),
    [
        (64 * GB, None, {}, 16),
        (4 * GB, None, {}, 6),
        (GB // 4, None, {}, 1),
        (64 * GB, "0::/", {"memory.max": "max"}, 16),
        (64 * GB, "0::/", {"memory.max": 2 * GB}, 2),
        (64 * GB, "0::/user/job", {"user/memory.max": 4 * GB, "user/job/memory.max": "max"}, 6),
        (64 * GB, "5:cpu:/x\n4:memory:/docker/1a2b", {"memory/memory.limit_in_bytes": 2 * GB}, 2),
    ],
)
def test_workers_fit_the_memory_of_the_machine_or_the_container(
    tmp_path, monkeypatch, free, membership, limits, expected
):
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(available=free))
    monkeypatch.setattr(memory, "_MEMBERSHIPS", tmp_path / "cgroup")
    monkeypatch.setattr(memory, "_CONTROL_GROUPS", tmp_path)
    if membership:
        (tmp_path / "cgroup").write_text(f"{membership}\n")
    for name, limit in limits.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{limit}\n")
    assert default_processes(cores=16) == expected


CTRL_C_AS_A_WORKER_STARTS = """
import os, signal, threading, time
from farshore.common.workers import WorkerContext, map_in_order, worker_pool

def start_and_press(process, start=WorkerContext.Process.start):
    start(process)
    os.killpg(0, signal.SIGINT)
    time.sleep(0.1)
    workers.append(process)

workers = []
signal.signal(signal.SIGINT, signal.default_int_handler)
threading.Thread(target=threading.Event().wait, daemon=True).start()  # It takes a signal that the main thread blocks.
WorkerContext.Process.start = start_and_press
try:
    with worker_pool(1) as pool:
        list(map_in_order(abs, range(9), pool))
except KeyboardInterrupt:
    print("stopped", [worker.exitcode for worker in workers])
"""


@pytest.mark.skipif(sys.platform == "win32", reason="it has no groups of processes to signal")
def test_ctrl_c_as_a_worker_starts_stops_the_pool_quietly():
    outcome = subprocess.run(
        [sys.executable, "-c", CTRL_C_AS_A_WORKER_STARTS],
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        start_new_session=True,
        capture_output=True,
        text=True,
        timeout=60,
        check=False,
    )
    assert (outcome.stdout, outcome.stderr) == ("stopped [0]\n", "")
