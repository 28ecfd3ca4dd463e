import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import vrmlib
from vrmlib.complexity import _bit_counts

PACKAGE = Path(vrmlib.__file__).parent


def test_compiled_code_is_cached():
    assert _bit_counts.disagreements.stats.cache_path


def test_only_one_module_imports_numba():
    importing = re.compile(r"^\s*(import|from) numba\b", re.MULTILINE)
    users = [path for path in PACKAGE.rglob("*.py") if importing.search(path.read_text("utf-8"))]
    assert users == [PACKAGE / "_compiled.py"]


def test_covering_number_runs_where_no_cache_can_be_written(tmp_path):
    copy = shutil.copytree(PACKAGE, tmp_path / "vrmlib", ignore=lambda *_: ["__pycache__"])
    # A file in the place of each cache folder stops even root, which ignores permissions.
    for blocked in (copy / "complexity" / "__pycache__", tmp_path / "home"):
        blocked.touch()
    environment = {k: v for k, v in os.environ.items() if k != "NUMBA_CACHE_DIR"}
    environment |= dict.fromkeys(["HOME", "XDG_CACHE_HOME"], str(tmp_path / "home"))
    script = (
        "import numpy as np; from vrmlib.complexity import _bit_counts, covering_number;"
        "cover = covering_number(np.tri(1001, 1000, -1), 0.05); kernel = _bit_counts.disagreements;"
        "print(cover.upper, len(kernel.signatures), kernel.stats.cache_path)"
    )
    printed = subprocess.check_output(
        [sys.executable, "-c", script], cwd=tmp_path, env=environment, text=True
    )
    assert printed.split() == ["10", "1", "None"]
