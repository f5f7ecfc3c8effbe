"""The default number of workers."""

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
