"""The study of tuned VRM against tuned ERM on small samples of real data, and its summaries."""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy import stats
from sklearn import config_context
from sklearn.base import BaseEstimator
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import train_test_split
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from vrmlib._checks import FloatArray, IntArray
from vrmlib._sklearn import plain_logistic
from vrmlib.comparison import Trial
from vrmlib.datasets import load_dataset

# Each family's settings, from the most regularised to the least. The SVM's are (gamma x d, C).
GRIDS: dict[str, tuple[Any, ...]] = {
    "logistic": (0.03, 0.3, 3.0, 30.0),
    "svm": ((0.2, 1.0), (0.2, 10.0), (1.0, 1.0), (1.0, 10.0), (3.0, 10.0)),
    "tree": (0.25, 0.1, 0.04, 0.0),
    "knn": (13, 7, 3, 1),
}
SMALLEST_PROBABILITY = 0.001
FLIPPED_SHARE = 0.2
INPUT_NOISE = 0.7

_N_DRAWS = 4
_MAX_TEST_ROWS = 200
_load = cache(load_dataset)

CONDITIONS = ("clean", "few rows", "label noise", "noisy inputs")

_CELL = ["measure", "condition", "dataset", "model", "vicinity"]
_ROUNDING = 1e-9

_Grid = dict[str, list[BaseEstimator]]


def _log_likelihood(model: BaseEstimator, X: FloatArray, y: IntArray) -> FloatArray:
    of_truth = np.sum(model.predict_proba(X), axis=1, where=model.classes_ == y[:, None])
    return np.log(np.maximum(of_truth, SMALLEST_PROBABILITY))


# Each measure's scorer, and the score of a perfect model.
_MEASURES: dict[str, tuple[Any, float]] = {
    "error": ("accuracy", 1),
    "log-loss": (_log_likelihood, 0),
}


def run_study(
    datasets: Iterable[str],
    *,
    n_rows: int,
    n_few_rows: int,
    n_splits: int,
    random_state: int,
    n_jobs: int = 1,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the tuned methods' test losses, and what eta and validation said of fixed widths."""
    cases = product(enumerate(datasets), range(n_splits))
    parts = Parallel(n_jobs)(
        delayed(_run_split)(name, split, n_rows, n_few_rows, [random_state, position, split])
        for (position, name), split in cases
    )
    results, signals = [], []
    for split_results, split_signals in parts:
        results += split_results
        signals += split_signals
    return pd.DataFrame(results), pd.DataFrame(signals)


def forest_error(
    datasets: Iterable[str], *, n_rows: int, n_splits: int, random_state: int
) -> float:
    """The mean error of an untuned 30-tree forest on the study's clean splits."""
    errors = []
    for (position, name), split in product(enumerate(datasets), range(n_splits)):
        rng = np.random.default_rng([random_state, position, split])
        X, y, seed = _sample(name, n_rows, rng, flip_labels=False)
        forest = RandomForestClassifier(30, random_state=seed).fit(X[:n_rows], y[:n_rows])
        errors.append(np.mean(forest.predict(X[n_rows:]) != y[n_rows:]))
    return float(np.mean(errors))


def _run_split(
    name: str, split: int, n_rows: int, n_few_rows: int, entropy: list[int]
) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
    rng = np.random.default_rng(entropy)
    results, signals = [], []
    with config_context(assume_finite=True, skip_parameter_validation=True):
        for condition in ("clean", "few rows", "label noise"):
            size = n_few_rows if condition == "few rows" else n_rows
            X, y, seed = _sample(name, size, rng, flip_labels=condition == "label noise")
            train, test = np.split(np.arange(len(y)), [size])
            trial = Trial(X, y, train, test, n_draws=_N_DRAWS, quick=True, random_state=seed)
            for family in GRIDS:
                case = {"dataset": name, "split": split, "model": family, "condition": condition}
                model, grid = _model_and_grid(family, X.shape[1], seed)
                # An SVM gives no probabilities, so it has no log-loss.
                measures = ["error"] if family == "svm" else list(_MEASURES)
                for measure in measures:
                    losses = _tuned_losses(trial, model, grid, measure, condition)
                    results += [case | row for row in losses]
                    if condition == "clean":
                        signals += [case | row for row in _signals(trial, model, grid, measure)]
    return results, signals


def _sample(
    name: str, size: int, rng: np.random.Generator, *, flip_labels: bool
) -> tuple[FloatArray, IntArray, int]:
    """Return ``size`` training rows followed by the test rows, and a seed."""
    X, y = _load(name).X, _load(name).y
    n_classes = y.max() + 1
    seed = int(rng.integers(2**31))
    n_test = min(_MAX_TEST_ROWS, len(y) - size)
    train, test = train_test_split(
        range(len(y)), train_size=size, test_size=n_test, stratify=y, random_state=seed
    )
    rows = np.concatenate([train, test])
    X, y = X[rows], y[rows]
    if flip_labels:
        flipped = rng.choice(size, round(FLIPPED_SHARE * size), replace=False)
        y[flipped] = (y[flipped] + rng.integers(1, n_classes, len(flipped))) % n_classes
    return X, y, seed


def _model_and_grid(family: str, n_columns: int, seed: int) -> tuple[Pipeline, _Grid]:
    models = [_model(family, setting, n_columns, seed) for setting in GRIDS[family]]
    # Trees need no scaler, but behind one they share the other models' draws.
    return Pipeline([("scale", StandardScaler()), ("model", models[0])]), {"model": models}


def _model(family: str, setting: Any, n_columns: int, seed: int) -> BaseEstimator:
    if family == "logistic":
        return plain_logistic(setting, tol=1e-3, max_iter=1000)
    if family == "svm":
        gamma, C = setting
        return SVC(gamma=gamma / n_columns, C=C)
    if family == "tree":
        return DecisionTreeClassifier(min_weight_fraction_leaf=setting, random_state=seed)
    return KNeighborsClassifier(setting)


def _tuned_losses(
    trial: Trial, model: Pipeline, grid: _Grid, measure: str, condition: str
) -> Iterator[dict[str, Any]]:
    """Yield ERM's test loss beside each vicinity's. The clean fits also serve for noisy inputs."""
    scoring, perfect = _MEASURES[measure]
    noises = {condition: 0.0}
    if condition == "clean":
        noises["noisy inputs"] = INPUT_NOISE
    for scored_as, noise in noises.items():
        scores = trial.tuned(model, grid, scoring=scoring, input_noise=noise)["score"].to_dict()
        case = {"condition": scored_as, "measure": measure, "erm": perfect - scores.pop("erm")}
        for name, score in scores.items():
            yield case | {"vicinity": name, "vrm": perfect - score}


def _signals(trial: Trial, model: Pipeline, grid: _Grid, measure: str) -> list[dict[str, Any]]:
    """Return eta, the validated gain and the test gain of each fixed width."""
    scoring, _ = _MEASURES[measure]
    fixed = trial.fixed(model, grid, scoring=scoring)[["eta", "validated_gain", "test_gain"]]
    return [{"measure": measure, **row} for row in fixed.to_dict("records")]


def paired_cells(results: pd.DataFrame) -> pd.DataFrame:
    """One row a cell: the mean gain over its splits, and a paired t test's outcome at 5%."""
    gains = results.assign(gain=results["erm"] - results["vrm"]).groupby(_CELL, sort=False)["gain"]
    cells = gains.agg(gain="mean", stderr="sem", n_splits="size").reset_index()
    margin = stats.t.isf(0.025, cells["n_splits"] - 1) * cells["stderr"] + _ROUNDING
    outcome = np.select([cells["gain"] > margin, cells["gain"] < -margin], ["win", "loss"], "tie")
    return cells.assign(outcome=outcome)


def scoreboard(cells: pd.DataFrame, measure: str, by: str) -> pd.DataFrame:
    """Wins / ties / losses for each condition (rows) and each value of ``by`` (columns)."""
    some = cells[cells["measure"] == measure]
    outcomes = some.groupby(["condition", by], sort=False)["outcome"]
    board = outcomes.agg(_wins_ties_losses).unstack(sort=False)
    board["all"] = some.groupby("condition")["outcome"].agg(_wins_ties_losses)
    return board.reindex(pd.Index(CONDITIONS, name="condition")).reset_index()


def by_dataset(cells: pd.DataFrame, results: pd.DataFrame) -> pd.DataFrame:
    """Tuned ERM's clean error, in points, and the wins / ties / losses in error by condition."""
    board = scoreboard(cells, "error", "dataset").set_index("condition").drop(columns="all").T
    clean = results.query("measure == 'error' and condition == 'clean'")
    board.insert(0, "ERM error (%)", 100 * clean.groupby("dataset")["erm"].mean())
    return board.rename_axis("data set").reset_index()


def mean_gains(cells: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """The mean gain, with a standard error that counts each data set once."""
    sets = cells.groupby([*by, "dataset"], sort=False)["gain"].mean()
    return sets.groupby(by, sort=False).agg(gain="mean", stderr="sem").reset_index()


def judge_signals(signals: pd.DataFrame) -> pd.DataFrame:
    """For eta and for validation: how often VRM won when each said yes or no, and what it earns."""
    rows = []
    for measure, some in signals.groupby("measure", sort=False):
        won = some["test_gain"] > _ROUNDING
        favours = {"eta": -some["eta"], "validation": some["validated_gain"]}
        for signal, favour in favours.items():
            favour = favour.round(9)
            # Following a signal means taking its favourite candidate, or ERM if it likes none.
            best = favour.groupby([some["dataset"], some["split"], some["model"]]).idxmax()
            followed = some["test_gain"].where(favour > 0, 0.0)[best]
            rows.append(
                {
                    "measure": measure,
                    "signal": signal,
                    "says yes": (favour > 0).mean(),
                    "won after yes": won[favour > 0].mean(),
                    "won after no": won[favour <= 0].mean(),
                    "rank correlation": favour.corr(some["test_gain"].round(9), method="spearman"),
                    "gain if followed": followed.mean(),
                }
            )
    return pd.DataFrame(rows)


def _wins_ties_losses(outcomes: pd.Series) -> str:
    return "/".join(str((outcomes == kind).sum()) for kind in ("win", "tie", "loss"))
