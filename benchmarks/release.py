"""A default `compare` against that of release 0.2, which is taken from the git history."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks._harness import Measurement

_RELEASE = "4018141"
_CHECKOUT = Path(__file__).parents[1]
# The model, the data, and how many times as fast as the release it should be.
_TARGETS = (
    ("linear", "569 x 30", 1),
    ("knn", "569 x 30", 1),
    ("svm", "569 x 30", 3),
    ("forest", "569 x 30", 3),
    ("mlp", "569 x 30", 3),
    ("boosting", "569 x 30", 3),
    ("svm", "300 images", 2),
    ("svm", "5,000 x 20", 5),
)


def _times(source: Path) -> list[float]:
    """Time each comparison in a new process, which imports vrmlib from ``source``."""
    script = Path(__file__).with_name("_one_comparison.py")
    environment = {**os.environ, "PYTHONPATH": str(source)}
    return [
        float(subprocess.check_output([sys.executable, script, model, data], env=environment))
        for model, data, _ in _TARGETS
    ]


def measure() -> list[Measurement]:
    """Time the release, and then this checkout."""
    with tempfile.TemporaryDirectory() as folder:
        archive = Path(folder, "release.zip")
        subprocess.run(["git", "archive", "-o", archive, _RELEASE], cwd=_CHECKOUT, check=True)
        shutil.unpack_archive(archive, folder)
        released = _times(Path(folder))
    return [
        Measurement(f"{model}, {data}", "release 0.2", ours, theirs, max_ratio=1 / speed_up)
        for (model, data, speed_up), ours, theirs in zip(
            _TARGETS, _times(_CHECKOUT), released, strict=True
        )
    ]
