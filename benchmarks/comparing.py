"""What a comparison costs beside a search by hand, and whether a table's form changes that."""

import tempfile
import warnings
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.datasets import load_breast_cancer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV, RepeatedStratifiedKFold
from sklearn.svm import SVC

from benchmarks._harness import Measurement, cpu_seconds, race
from vrmlib import Dirac, VicinalClassifier, compare
from vrmlib._checks import FloatArray, IntArray
from vrmlib.comparison import resolve_model
from vrmlib.comparison._default_grids import default_grid
from vrmlib.datasets import load_dataset, read_table

# As many as `compare` gives each model.
_ROUNDS_OF_FOLDS = {"linear": 3, "knn": 3, "svm": 2, "forest": 2, "mlp": 2, "boosting": 2}
_quick = partial(compare, quick=True, random_state=0)


def _spectra(n_rows: int, n_columns: int) -> tuple[FloatArray, FloatArray]:
    """Smooth curves, and a noisy reading of one of their bands."""
    rng = np.random.default_rng(0)
    X = rng.standard_normal((n_rows, n_columns)).cumsum(axis=1)
    band = X[:, n_columns // 2]
    return X, band / band.std() + 0.5 * rng.standard_normal(n_rows)


def _quick_comparisons() -> list[Measurement]:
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
        rows.append(Measurement(f"quick compare, {work}", "one plain fit", ours, theirs))
    return rows


def _search_by_hand(name: str, X: FloatArray, y: IntArray, n_repeats: int) -> pd.DataFrame:
    """Return each method's score on each split, with `compare`'s models, grids and draws.

    The widths are tried at ERM's setting only, which is far cheaper than every combination.
    """
    model, _ = resolve_model(name, X, y)
    settings = default_grid(model, X, y, min_rows=len(y) // 2)
    grid = [{parameter: [value] for parameter, value in each.items()} for each in settings]
    widths = {
        vicinity: {"vicinity": [Dirac(), *resolve_model(name, X, y, vicinity=vicinity)[1]]}
        for vicinity in ("gaussian", "uniform_ball", "mixup")
    }
    rows = []
    for train, test in RepeatedStratifiedKFold(n_repeats=n_repeats, random_state=0).split(X, y):
        erm = GridSearchCV(model, grid, cv=3).fit(X[train], y[train])
        vicinal = VicinalClassifier(erm.best_estimator_, n_draws=1 if name == "forest" else 8)
        searches = {"erm": erm}
        for vicinity, candidates in widths.items():
            searches[vicinity] = GridSearchCV(vicinal, candidates, cv=3).fit(X[train], y[train])
        rows.append({method: each.score(X[test], y[test]) for method, each in searches.items()})
    return pd.DataFrame(rows)


def _against_searches_by_hand() -> list[Measurement]:
    X, y = load_breast_cancer(return_X_y=True)
    rows = []
    for name, n_repeats in _ROUNDS_OF_FOLDS.items():
        _quick(name, X[:60], y[:60], cv=2)  # Loads the compiled code.
        ours = partial(compare, name, X, y, random_state=0)
        times = race(ours, partial(_search_by_hand, name, X, y, n_repeats), repeats=1)
        rows.append(Measurement(f"compare, {name}, 569 x 30", "nested GridSearchCV", *times))
    return rows


def _frames() -> Measurement:
    X, y = _spectra(60, 500)
    tables = pd.DataFrame(X).add_prefix("band "), X
    times = race(*(partial(_quick, "linear", table, y) for table in tables))
    return Measurement("quick compare, DataFrame of 60 x 500", "the array", *times, max_ratio=1.5)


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
    """Time whole comparisons, then a DataFrame against an array and a wide file against a tall."""
    with warnings.catch_warnings(action="ignore"):
        return [*_against_searches_by_hand(), *_quick_comparisons(), _frames(), _files()]
