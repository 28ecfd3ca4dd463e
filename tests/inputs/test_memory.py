"""Draws are refused if they exceed a limit of this process, and not only the machine's memory."""

import subprocess
import sys

import numpy as np
import pytest

from vrmlib import Gaussian
from vrmlib._input import memory

X = np.random.default_rng(0).normal(size=(1000, 10))

UNDER_A_LIMIT = """
import resource, sys
import numpy as np, psutil
from vrmlib import Gaussian

X = np.random.default_rng(0).normal(size=(1000, 100))
vicinity = Gaussian().fit(X)
limit = getattr(psutil.Process().memory_info(), sys.argv[2]) + 300_000_000
resource.setrlimit(getattr(resource, sys.argv[1]), (limit, limit))
print(len(vicinity.sample(X, n_draws=50).X))
vicinity.sample(X, n_draws=400)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces these limits")
@pytest.mark.parametrize("limit", [("RLIMIT_AS", "vms"), ("RLIMIT_DATA", "data")])
def test_ulimit(limit):
    command = [sys.executable, "-c", UNDER_A_LIMIT, *limit]
    run = subprocess.run(command, capture_output=True, text=True, check=False)
    assert run.stdout == "50000\n"
    assert "ValueError: n_draws=400" in run.stderr


@pytest.mark.parametrize(
    ("own_groups", "files"),
    [
        ("0::/", {"memory.max": "100000000"}),
        ("0::/job/step", {"job/memory.max": "100000000", "job/step/memory.max": "max"}),
        ("4:memory:/hidden\n1:cpu:/", {"memory/memory.limit_in_bytes": "100000000"}),
    ],
    ids=["container", "scheduler", "version 1"],
)
def test_control_groups(own_groups, files, tmp_path, monkeypatch):
    for name, text in {**files, "own": own_groups}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    monkeypatch.setattr(memory, "_OWN_GROUPS", tmp_path / "own")
    monkeypatch.setattr(memory, "_ALL_GROUPS", tmp_path)
    vicinity = Gaussian().fit(X)
    assert len(vicinity.sample(X, n_draws=100).X) == 100_000
    with pytest.raises(ValueError, match=r"may use 0\.1 GB\. Lower n_draws to 320 or less"):
        vicinity.sample(X, n_draws=400)
