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


def _seconds(source: Path, model: str, data: str) -> float:
    """Time one comparison in a new process, which imports vrmlib from ``source``."""
    script = Path(__file__).with_name("_one_comparison.py")
    environment = {**os.environ, "PYTHONPATH": str(source)}
    return float(subprocess.check_output([sys.executable, script, model, data], env=environment))


def against_release(model: str, data: str, speed_up: float, repeats: int = 1) -> Measurement:
    """Time this checkout and the release in turn. The target is ``speed_up`` times as fast."""
    with tempfile.TemporaryDirectory() as folder:
        archive = Path(folder, "release.zip")
        subprocess.run(["git", "archive", "-o", archive, _RELEASE], cwd=_CHECKOUT, check=True)
        shutil.unpack_archive(archive, folder)
        turns = [
            (_seconds(_CHECKOUT, model, data), _seconds(Path(folder), model, data))
            for _ in range(repeats)
        ]
    ours, theirs = map(min, zip(*turns, strict=True))
    work = f"compare, {model}, {data}"
    return Measurement(work, "release 0.2", ours, theirs, max_ratio=1 / speed_up)


def measure() -> list[Measurement]:
    """Time the fast models, the slow ones and the images."""
    return [
        # Single timings of a few seconds vary by more than the two versions differ.
        *(against_release(model, "569 x 30", 1, repeats=7) for model in ("linear", "knn")),
        *(against_release(model, "569 x 30", 3) for model in ("svm", "forest", "mlp", "boosting")),
        against_release("svm", "300 images", 2),
    ]
