"""The exact linear models and the wrappers, against scikit-learn on plain and stacked data."""

from functools import partial

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from benchmarks._harness import Measurement, allocated_megabytes, cpu_seconds, race
from vrmlib import (
    Gaussian,
    VicinalClassifier,
    VicinalLogisticRegression,
    VicinalRegressor,
    VicinalRidge,
)

SIGMA, TOLERANCE = 0.5, 1e-4
NOISE = Gaussian(SIGMA, relative_to=None)


def _data(n_rows: int, n_features: int, *, classes: bool) -> tuple[np.ndarray, np.ndarray]:
    rng = np.random.default_rng(0)
    X = rng.standard_normal((n_rows, n_features))
    score = X @ rng.standard_normal(n_features) * 2 / np.sqrt(n_features)
    y = score + rng.logistic(size=n_rows)
    return X, (y > 0).astype(int) if classes else y


def _fit_stacked(model: BaseEstimator, X: np.ndarray, y: np.ndarray, n_copies: int) -> None:
    """Augmentation as people write it by hand. Same seed and order as the wrapper's draws."""
    rows = np.repeat(X, n_copies, axis=0)
    rows += np.random.default_rng(0).normal(0, SIGMA, rows.shape)
    clone(model).fit(rows, np.repeat(y, n_copies), sample_weight=np.full(len(rows), 1 / n_copies))


def _linear(
    name: str,
    ours: BaseEstimator,
    plain: BaseEstimator,
    *,
    classes: bool,
    faster: float,
    within: float,
) -> list[Measurement]:
    X, y = _data(20_000, 50, classes=classes)
    fit = partial(ours.fit, X, y)
    fit_large = partial(ours.fit, *_data(200_000, 50, classes=classes))
    seconds, plain_seconds, large_seconds = race(
        fit, partial(plain.fit, X, y), fit_large, repeats=15
    )
    stack = partial(_fit_stacked, plain, X, y, 100)
    memory, peer = allocated_megabytes(fit), type(plain).__name__
    work, grown = f"{name}, N = 20,000, d = 50", f"{name}, N = 200,000"
    stacked = f"{peer} on 100 stacked copies"
    return [
        Measurement(work, stacked, seconds, cpu_seconds(stack, 2), max_ratio=1 / faster),
        Measurement(work, f"one plain {peer}", seconds, plain_seconds, max_ratio=within),
        Measurement(work, stacked, memory, allocated_megabytes(stack), unit="MB"),
        Measurement(grown, "N = 20,000", large_seconds, seconds, kind="growth"),
        Measurement(
            grown, "N = 20,000", allocated_megabytes(fit_large), memory, unit="MB", kind="growth"
        ),
    ]


def _wrapper(model: BaseEstimator, n_rows: int, n_features: int, *, classes: bool) -> Measurement:
    X, y = _data(n_rows, n_features, classes=classes)
    wrapper = VicinalClassifier if classes else VicinalRegressor
    wrapped = wrapper(model, NOISE, random_state=0)
    times = race(partial(wrapped.fit, X, y), partial(_fit_stacked, model, X, y, 10), repeats=9)
    work = f"Wrapped {type(model).__name__}, N = {n_rows:,}, d = {n_features}"
    return Measurement(work, "10 copies stacked by hand", times[0], times[1], max_ratio=1.1)


def _wrapper_growth() -> list[Measurement]:
    wrapped = VicinalRegressor(Ridge(), NOISE, random_state=0)
    large, base = (partial(wrapped.fit, *_data(n, 50, classes=False)) for n in (200_000, 20_000))
    grown = partial(Measurement, "Wrapped Ridge, N = 200,000", "N = 20,000", kind="growth")
    return [
        grown(*race(large, base, repeats=2)),
        grown(allocated_megabytes(large), allocated_megabytes(base), unit="MB"),
    ]


def measure() -> list[Measurement]:
    """Time the linear models, then the wrappers' overhead."""
    exact = VicinalLogisticRegression(NOISE, tol=TOLERANCE)
    plain = LogisticRegression(tol=TOLERANCE)
    return [
        *_linear("Ridge", VicinalRidge(NOISE), Ridge(), classes=False, faster=200, within=1.2),
        *_linear("Binary logistic", exact, plain, classes=True, faster=30, within=4),
        _wrapper(Ridge(), 20_000, 50, classes=False),
        _wrapper(plain, 20_000, 50, classes=True),
        _wrapper(DecisionTreeClassifier(random_state=0), 1000, 20, classes=True),
        _wrapper(SVC(), 300, 20, classes=True),
        *_wrapper_growth(),
    ]
