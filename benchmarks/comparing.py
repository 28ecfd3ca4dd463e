"""What a quick comparison costs, and whether the form of a table changes it."""

import tempfile
import warnings
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.svm import SVC

from benchmarks._harness import Measurement, cpu_seconds, race
from vrmlib import compare
from vrmlib._checks import FloatArray
from vrmlib.datasets import load_dataset, read_table

_quick = partial(compare, quick=True, random_state=0)


def _spectra(n_rows: int, n_columns: int) -> tuple[FloatArray, FloatArray]:
    """Smooth curves, and a noisy reading of one of their bands."""
    rng = np.random.default_rng(0)
    X = rng.standard_normal((n_rows, n_columns)).cumsum(axis=1)
    band = X[:, n_columns // 2]
    return X, band / band.std() + 0.5 * rng.standard_normal(n_rows)


def _whole_comparisons() -> list[Measurement]:
    digits = load_dataset("mnist")
    curves, reading = _spectra(60, 1841)
    labels = (reading > 0).astype(int)
    some = np.random.default_rng(0).choice(len(digits.y), 300, replace=False)
    works = {
        "svm with Affine, 300 images": ("svm", SVC(), digits.X[some], digits.y[some], ["affine"]),
        "logistic, 60 x 1,841": ("linear", LogisticRegression(), curves, labels, None),
        "ridge, 100 x 5,000": ("linear", Ridge(), *_spectra(100, 5000), None),
    }
    rows = []
    for work, (name, plain, X, y, vicinities) in works.items():
        options = {"vicinities": vicinities} if vicinities else {}
        ours = cpu_seconds(partial(_quick, name, X, y, **options), repeats=1)
        theirs = cpu_seconds(partial(plain.fit, X, y))
        rows.append(Measurement(f"compare, {work}", "one plain fit", ours, theirs))
    return rows


def _frames() -> Measurement:
    X, y = _spectra(60, 500)
    tables = pd.DataFrame(X).add_prefix("band "), X
    times = race(*(partial(_quick, "linear", table, y) for table in tables))
    return Measurement("compare, DataFrame of 60 x 500", "the array", *times, max_ratio=1.5)


def _files() -> Measurement:
    with tempfile.TemporaryDirectory() as folder:
        reads = []
        for shape in ((100, 5000), (25_000, 20)):
            frame = pd.DataFrame(np.random.default_rng(0).standard_normal(shape)).add_prefix("x")
            path = Path(folder, f"{shape[0]}.csv")
            frame.to_csv(path, index=False, float_format="%.5f")
            reads.append(partial(read_table, path, "last"))
        times = race(*reads)
    return Measurement("read_table, 100 x 5,000", "25,000 x 20", *times, max_ratio=1)


def measure() -> list[Measurement]:
    """Time three comparisons, then a DataFrame against an array and a wide file against a tall."""
    with warnings.catch_warnings(action="ignore"):
        return [*_whole_comparisons(), _frames(), _files()]
