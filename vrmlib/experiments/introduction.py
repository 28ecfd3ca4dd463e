"""Experiments of chapter 1: the two viewpoints, the split of the gap, and real data."""

from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import ndimage, signal, special, stats
from sklearn import config_context
from sklearn.base import BaseEstimator, clone, is_classifier
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import GridSearchCV, ParameterGrid, StratifiedShuffleSplit, check_cv
from sklearn.svm import SVC

from vrmlib._checks import FloatArray, IntArray, Seed, as_generator
from vrmlib.problems import TwoGaussians

# Test error in per cent on the breast-cancer data, from Chapelle et al. (2001), section 4.1.
CHAPELLE_ERRORS = pd.DataFrame(
    [[11.3, 11.1, 10.8, 9.6], [8.3, 7.5, 6.9, 6.6], [6.3, 5.5, 5.2, 4.8], [5.4, 4.0, 3.9, 3.7]],
    index=[10, 20, 40, 80],
    columns=["Hard SVM", "Soft SVM", "VRM fixed", "VRM adaptive"],
)

_CELL = 0.01
# Above this the whole kernel matrix would take more memory than libsvm's own cache.
_MAX_KERNEL_ROWS = 5000


def distance_to_normal(sample: FloatArray, sigma: float) -> float:
    """Return the total variation between N(0, 1) and the sample's Gaussian vicinal distribution."""
    reach = np.abs(sample).max() + 6 * max(sigma, 1)
    edges = np.arange(-reach, reach + _CELL, _CELL)
    n_cells = int(4 * sigma / _CELL + 0.5)
    bell = np.exp(-0.5 * (np.arange(-n_cells, n_cells + 1) * _CELL / sigma) ** 2)
    shares = np.histogram(sample, edges)[0] / len(sample)
    smoothed = signal.convolve(shares, bell / bell.sum(), mode="same", method="fft")
    return float(np.abs(smoothed - np.diff(special.ndtr(edges))).sum() / 2)


def vicinal_distances(
    sizes: Iterable[int], sigmas: FloatArray, *, n_repeats: int, random_state: Seed
) -> pd.DataFrame:
    """Return the mean of `distance_to_normal`: a row for each width, a column for each size."""
    rng = as_generator(random_state)
    columns = {}
    for size in sizes:
        samples = rng.standard_normal((n_repeats, size))
        columns[size] = [np.mean([distance_to_normal(z, s) for z in samples]) for s in sigmas]
    return pd.DataFrame(columns, index=sigmas)


def split_of_the_gap(
    problem: TwoGaussians,
    thresholds: FloatArray,
    sigma: float,
    sizes: Iterable[int],
    *,
    n_repeats: int,
    random_state: Seed,
) -> pd.DataFrame:
    """Return the three suprema of eq. 12 for each of many samples."""
    rng = as_generator(random_state)
    risk = problem.threshold_risk(thresholds)
    mean_phi = problem.threshold_risk(thresholds, sigma)
    rows = []
    for size in sizes:
        for _ in range(n_repeats):
            X, y = problem.sample(size, rng)
            vicinal = problem.threshold_phi(thresholds, X, y, sigma).mean(axis=1)
            gaps = (risk - vicinal, risk - mean_phi, mean_phi - vicinal)
            rows.append([size, *map(np.max, gaps)])
    return pd.DataFrame(rows, columns=["N", "gap", "bias", "deviation"])


def shift_and_rotate(
    X: FloatArray, rng: np.random.Generator, *, pixels: float, degrees: float
) -> FloatArray:
    """Move each flattened square image by up to ``pixels`` and turn it by up to ``degrees``."""
    side = round(np.sqrt(X.shape[1]))
    middle = (side - 1) / 2
    down, across = np.indices((side, side)).reshape(2, -1) - middle
    angle = np.radians(rng.uniform(-degrees, degrees, (len(X), 1)))
    shift = rng.uniform(-pixels, pixels, (2, len(X), 1))
    source = [
        np.broadcast_to(np.arange(len(X))[:, None], X.shape),
        middle + np.cos(angle) * down - np.sin(angle) * across + shift[0],
        middle + np.sin(angle) * down + np.cos(angle) * across + shift[1],
    ]
    images = np.asarray(X, dtype=np.float64).reshape(-1, side, side)
    return ndimage.map_coordinates(images, source, order=1, mode="grid-constant")


def paired_errors(
    models: Mapping[str, BaseEstimator],
    X: FloatArray,
    y: IntArray,
    sizes: Iterable[int],
    *,
    n_splits: int,
    random_state: int,
) -> pd.DataFrame:
    """Return each model's test error in per cent, on the same stratified splits of each size."""
    errors = {}
    for size in sizes:
        splits = StratifiedShuffleSplit(n_splits, train_size=size, random_state=random_state + size)
        for split, (train, test) in enumerate(splits.split(X, y)):
            fits = {name: quick_fit(model, X[train], y[train]) for name, model in models.items()}
            errors[size, split] = {
                name: 100 * np.mean(fit.predict(X[test]) != y[test]) for name, fit in fits.items()
            }
    return pd.DataFrame.from_dict(errors, orient="index").rename_axis(["N", "split"])


def quick_fit(model: BaseEstimator, X: FloatArray, y: IntArray) -> BaseEstimator:
    """Return a fitted copy of ``model``, or of its best setting if it searches on accuracy.

    The fit is the one that `GridSearchCV` would end with, in a little over half the time.
    """
    is_search = type(model) is GridSearchCV and model.scoring is None and model.refit is True
    if is_search and is_classifier(model):
        return _fit_setting(model.estimator, _best_setting(model, X, y), X, y)
    return clone(model).fit(X, y)


def _best_setting(search: GridSearchCV, X: FloatArray, y: IntArray) -> dict[str, Any]:
    """Search the grid, and drop a setting as soon as it can no longer beat the best so far."""
    folds = list(check_cv(search.cv, y, classifier=True).split(X, y))
    best = {}
    best_scores = np.full(len(folds), -np.inf)
    # The final fit runs outside this block, so the rows and the chosen setting are still checked.
    with config_context(assume_finite=True, skip_parameter_validation=True):
        for setting in ParameterGrid(search.param_grid):
            scores = np.ones(len(folds))  # a fold counts as perfect until it is fitted
            for fold in np.argsort(best_scores, kind="stable"):  # the hardest first
                if scores.mean() <= best_scores.mean():
                    break
                train, test = folds[fold]
                fitted = _fit_setting(search.estimator, setting, X[train], y[train])
                scores[fold] = np.mean(fitted.predict(X[test]) == y[test])
            if scores.mean() > best_scores.mean():
                best, best_scores = setting, scores
    return best


def _fit_setting(
    estimator: BaseEstimator, setting: dict[str, Any], X: FloatArray, y: IntArray
) -> BaseEstimator:
    model = clone(estimator).set_params(**clone(setting, safe=False))
    svm = getattr(model, "estimator", model)
    is_rbf = type(svm) is SVC and svm.kernel == "rbf" and not isinstance(svm.gamma, str)
    if is_rbf and len(X) * getattr(model, "n_draws", 1) <= _MAX_KERNEL_ROWS:
        # One matrix product is faster than libsvm, which takes a pair of rows at a time.
        svm.kernel = partial(rbf_kernel, gamma=svm.gamma)
    return model.fit(X, y)


def paired_difference(errors: pd.DataFrame, model: str, baseline: str) -> pd.DataFrame:
    """Return, by size, both mean errors, their difference, its 95% interval and the outcome."""
    by_size = (errors[model] - errors[baseline]).groupby("N")
    difference = by_size.mean()
    margin = stats.t.ppf(0.975, by_size.size() - 1) * by_size.sem()
    summary = errors[[baseline, model]].groupby("N").mean()
    summary["Difference"] = difference
    summary["95% margin"] = margin
    summary["Outcome"] = np.select(
        [difference < -margin, difference > margin], ["win", "loss"], "tie"
    )
    return summary.reset_index()


def beside_published(errors: pd.DataFrame) -> pd.DataFrame:
    """Return our mean errors and those of Chapelle et al., in alternate rows."""
    ours = errors.groupby("N").mean()
    both = pd.concat(
        {"published": CHAPELLE_ERRORS.loc[ours.index], "ours": ours}, names=["Source", "N"]
    )
    return both.swaplevel().reset_index().sort_values("N", kind="stable")


def sizes_by_outcome(summary: pd.DataFrame) -> str:
    """Put the outcomes of `paired_difference` in words, such as "wins at N = 10 and 20"."""
    verbs = {"win": "wins", "tie": "ties", "loss": "loses"}
    parts = []
    for outcome, verb in verbs.items():
        sizes = [str(size) for size in summary["N"][summary["Outcome"] == outcome]]
        if sizes:
            parts.append(f"{verb} at N = {_join_with_and(sizes)}")
    return ", and ".join(parts)


def _join_with_and(words: list[str]) -> str:
    if len(words) == 1:
        return words[0]
    return f"{', '.join(words[:-1])} and {words[-1]}"
