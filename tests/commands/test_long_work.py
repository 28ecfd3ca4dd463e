"""The commands on a table when they are stopped, lose a worker, or lose their reader."""

import os
import signal
import stat
import subprocess
import sys
import time

import numpy as np
import psutil
import pytest

from vrmlib import cli

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and modes")

QUICKLY = {
    "compare": ["--quick", "--jobs", "1", "--vicinity", "gaussian"],
    "bounds": ["--widths", "0.5"],
}
FROM_PYTHON = """
from sklearn.datasets import load_wine
from vrmlib import compare
compare("forest", *load_wine(return_X_y=True), n_jobs=2)
"""


@pytest.fixture
def data(tmp_path):
    X = np.random.default_rng(0).normal(size=(60, 2))
    path = tmp_path / "data.csv"
    np.savetxt(path, np.c_[X, X[:, 0] > 0], "%.4g", ",", header="a,b,y", comments="")
    return str(path)


def long_command(data):
    return [sys.executable, "-m", "vrmlib", "compare", data, "--target", "y", "--model", "forest"]


def busy_workers(process):
    """Wait until both workers run."""
    while process.poll() is None:
        children = psutil.Process(process.pid).children()
        workers = [child for child in children if "LokyProcess" in str(child.cmdline())]
        if len(workers) == 2 and all(worker.cpu_times().user > 0.5 for worker in workers):
            return workers
        time.sleep(0.1)
    pytest.fail("The run ended before its workers began.")


def start(command):
    one_thread = {**os.environ, "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    return subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=one_thread)


def last_words(process):
    """Return standard error. It closes only once every worker has ended too."""
    error = process.communicate(timeout=60)[1]
    assert "Traceback" not in error
    return [line for line in error.splitlines() if line.strip() and "Comparing" not in line]


def test_sigterm_stops_the_command_and_its_workers(data):
    process = start(long_command(data))
    busy_workers(process)
    process.terminate()
    assert last_words(process) == ["vrmlib compare: interrupted"]
    assert process.returncode == cli.INTERRUPTED


def test_the_workers_of_a_killed_program_end_with_it():
    process = start([sys.executable, "-c", FROM_PYTHON])
    busy_workers(process)
    process.terminate()
    last_words(process)
    assert process.returncode == -signal.SIGTERM


def test_a_killed_worker_gives_one_line(data):
    process = start(long_command(data))
    busy_workers(process)[0].kill()
    [line] = last_words(process)
    assert "A worker was killed" in line
    assert process.returncode == cli.FAILED


@pytest.mark.parametrize("command", QUICKLY)
def test_the_report_is_written_though_nobody_reads_the_output(command, data, tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    report = tmp_path / "report.html"
    arguments = [command, data, "--target", "y", *QUICKLY[command], "--json", "--report", report]
    subprocess.run(
        [sys.executable, "-m", "vrmlib", *arguments], stdout=writer, stderr=writer, check=False
    )
    os.close(writer)
    assert report.read_text().rstrip().endswith("</html>")


@pytest.mark.parametrize("command", QUICKLY)
def test_a_private_report_stays_private(command, data, tmp_path):
    report = tmp_path / "report.html"
    report.write_text("old")
    report.chmod(0o600)
    arguments = [command, data, "--target", "y", *QUICKLY[command], "--report", str(report)]
    assert cli.main(arguments) == 0
    assert report.read_text() != "old"
    assert stat.S_IMODE(report.stat().st_mode) == 0o600


def test_a_read_only_report_is_refused_before_the_run(data, tmp_path, monkeypatch, capsys):
    report = tmp_path / "report.html"
    report.write_text("old")
    monkeypatch.setattr(os, "access", lambda *_: False)  # No mode stops root.
    assert cli.main(["bounds", data, "--target", "y", "--report", str(report)]) == cli.BAD_INPUT
    assert "read-only" in capsys.readouterr().err
    assert report.read_text() == "old"
