"""make refuses, before it installs anything, a Python for which the lock has no wheels."""

import platform
import runpy
import sys
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[1] / ".ci" / "check-python"


@pytest.mark.parametrize(
    ("version", "system", "machine", "message"),
    [
        ((3, 10, 13), "linux", "x86_64", "3.11 or later"),
        ((3, 11, 0), "linux", "x86_64", None),
        ((3, 14, 8), "darwin", "arm64", None),
        ((3, 15, 0), "linux", "x86_64", "only for Python 3.11 to 3.14"),
        ((3, 12, 1), "darwin", "x86_64", "Intel Macs"),
    ],
)
def test_supported_pythons(monkeypatch, version, system, machine, message):
    refusal = None
    with monkeypatch.context() as patch:
        patch.setattr(sys, "version_info", version)
        patch.setattr(sys, "platform", system)
        patch.setattr(platform, "machine", lambda: machine)
        try:
            runpy.run_path(str(SCRIPT))
        except SystemExit as stop:
            refusal = stop.code
    if message is None:
        assert refusal is None
    else:
        assert message in refusal
