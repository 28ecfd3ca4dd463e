"""How often `compare` recommends VRM, where it cannot help and where it truly does."""

import time
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import signal, stats
from sklearn import config_context
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier

from vrmlib._checks import FloatArray, IntArray
from vrmlib.comparison import compare
from vrmlib.datasets import load_dataset
from vrmlib.vicinities import Gaussian

STORED_RUNS = files("vrmlib.experiments") / "calibration.csv"


class Scenario(NamedTuple):
    """A model and a problem, with the runs wanted. See `run_once` for the problems."""

    model: str
    mode: str
    n_rows: int
    input_noise: float
    n_runs: int
    problem: str


_MODELS = ("linear", "svm", "tree")
_WITH_A_GAIN = ("noisy inputs", "nuisance", "slant", "interaction", "MNIST")
_SEEDS_EACH = 10_000
_load = cache(load_dataset)
_KEY = ["problem", "model", "mode", "n_rows", "input_noise"]

# The noise levels and the numbers of columns are set for true gains near three points. A costly
# scenario has fewer runs. Its position fixes its seeds, so a new one goes at the end.
SCENARIOS = (
    *(Scenario(model, "quick", 60, 0.0, 200, "rows") for model in _MODELS),
    *(Scenario(model, "default", 60, 0.0, 200, "rows") for model in _MODELS),
    *(Scenario("linear", "quick", 120, 0.0, 200, each) for each in ("groups", "time")),
    Scenario("linear", "quick", 120, 0.0, 100, "AUC"),
    Scenario("linear", "quick", 1000, 1.5, 100, "noisy inputs"),
    Scenario("tree", "quick", 1000, 0.85, 100, "noisy inputs"),
    Scenario("svm", "quick", 1000, 0.9, 20, "noisy inputs"),
    Scenario("linear", "default", 1000, 1.5, 30, "noisy inputs"),
    Scenario("tree", "default", 1000, 0.85, 30, "noisy inputs"),
    Scenario("linear", "quick", 1000, 0.0, 100, "nuisance"),
    Scenario("svm", "quick", 300, 0.0, 40, "MNIST"),
    Scenario("svm", "default", 300, 0.0, 40, "MNIST"),
    Scenario("tree", "default", 1000, 0.0, 60, "slant"),
    Scenario("mlp", "default", 1000, 0.0, 40, "interaction"),
    Scenario("boosting", "default", 400, 0.0, 400, "rows"),
    Scenario("mlp", "default", 120, 0.0, 60, "vanishing width"),
)


def coin_flips(n_rows: int, rng: np.random.Generator) -> tuple[FloatArray, IntArray]:
    """Labels that ignore the features: every model has accuracy one half, so nothing can help."""
    return rng.normal(size=(n_rows, 5)), rng.integers(2, size=n_rows)


def fragile_signal(n_rows: int, rng: np.random.Generator) -> tuple[FloatArray, IntArray]:
    """A sharp measurement, which input noise spoils, beside three 0/1 columns, which it spares."""
    y = rng.integers(2, size=n_rows)
    measurement = 4.0 * y + rng.normal(size=n_rows)
    votes = y[:, None] ^ (rng.random((n_rows, 3)) < 0.25)
    return np.column_stack([measurement, votes]), y


def _one_cut(n_rows: int, rng: np.random.Generator) -> tuple[FloatArray, IntArray]:
    """The label is the first column's sign, and wrong 15% of the time. ERM learns this well."""
    X = rng.normal(size=(n_rows, 5))
    is_flipped = rng.random(n_rows) < 0.15
    return X, ((X[:, 0] > 0) ^ is_flipped).astype(int)


def _no_gain(scenario: Scenario, seed: int, rng: np.random.Generator) -> dict[str, Any]:
    # One vicinity gets the whole 5%, which leaves the test less margin than three do.
    options = {"vicinities": [("gaussian", "uniform_ball", "mixup")[seed % 3]]}
    n_rows = scenario.n_rows
    if scenario.problem == "groups":
        X, y = coin_flips(n_rows // 4, rng)
        groups = np.arange(n_rows) // 4
        X = X[groups] + 0.3 * rng.normal(size=(n_rows, 5))
        return options | {"X": X, "y": y[groups], "groups": groups}
    if scenario.problem == "time":
        drift = signal.lfilter([1.0], [1.0, -0.6], rng.normal(size=(n_rows, 6)), axis=0)
        return options | {"X": drift[:, 1:], "y": (drift[:, 0] > 0).astype(int), "cv": "time"}
    X, y = _one_cut(n_rows, rng) if seed % 2 else coin_flips(n_rows, rng)
    return options | {"X": X, "y": y, "scoring": "roc_auc" if scenario.problem == "AUC" else None}


def _arguments(scenario: Scenario, seed: int, rng: np.random.Generator) -> dict[str, Any]:
    n_rows = scenario.n_rows
    if scenario.input_noise:
        X, y = fragile_signal(n_rows, rng)
        return {"X": X, "y": y, "input_noise": scenario.input_noise}
    if scenario.problem == "nuisance":
        X, y = rng.normal(size=(n_rows, 200)), rng.integers(2, size=n_rows)
        X[:, :5] += (2 * y[:, None] - 1) / np.sqrt(5)
        blur = Gaussian(1.0, columns=list(range(5, 200)))
        return {"estimator": LogisticRegression(), "X": X, "y": y, "vicinities": [blur]}
    if scenario.problem == "slant":
        X = rng.normal(size=(n_rows, 5))
        return {"X": X, "y": (X.sum(axis=1) > 0).astype(int), "vicinities": ["gaussian"]}
    if scenario.problem == "interaction":
        X = rng.normal(size=(n_rows, 20))
        y = (X[:, 0] * X[:, 1] + 0.3 * rng.normal(size=n_rows) > 0).astype(int)
        return {"X": X, "y": y, "vicinities": [Gaussian(1.0, columns=list(range(2, 20)))]}
    if scenario.problem == "vanishing width":
        X, y = _one_cut(n_rows, rng)
        # It stops long before it has learned the cut, so any extra steps would show as a gain.
        network = MLPClassifier((8,), max_iter=20, learning_rate_init=0.01)
        tiny = {"tiny": [Gaussian(1e-6)]}
        return {"estimator": network, "X": X, "y": y, "vicinities": tiny, "param_grid": {}}
    if scenario.problem == "MNIST":
        digits = _load("mnist")
        rows = rng.choice(len(digits.y), n_rows, replace=False)
        return {"X": digits.X[rows], "y": digits.y[rows], "vicinities": ["affine"]}
    return _no_gain(scenario, seed, rng)


def run_once(seed: int) -> dict[str, Any]:
    """Draw fresh data for the seed's scenario, and compare. The gain is the first vicinity's.

    With input noise the problem is `fragile_signal`. "nuisance" has 5 useful columns among 200,
    and a vicinity that blurs the rest. In "interaction" it blurs 18 columns of 20, and the label
    depends on the product of the other two. "slant" has a boundary that no axis runs along.
    "MNIST" is a sample of images, with `Affine`.

    In the others VRM has nothing to offer: "rows" and "AUC" alternate `coin_flips` with a problem
    that ERM learns well, "groups" and "time" have labels of pure chance on dependent rows, and
    "vanishing width" gives a stochastic solver draws that equal its rows.
    """
    start = time.process_time()
    scenario = SCENARIOS[seed // _SEEDS_EACH]
    rng = np.random.default_rng(seed)
    arguments: dict[str, Any] = {"estimator": scenario.model, **_arguments(scenario, seed, rng)}
    with config_context(assume_finite=True, skip_parameter_validation=True):
        result = compare(**arguments, quick=scenario.mode == "quick", random_state=rng)
    return {
        **{key: getattr(scenario, key) for key in _KEY},
        "seed": seed,
        "recommendation": result.recommendation,
        "gain": result.table["gain"][1],
        "highest_low": result.table["low"].max(),
        "detectable_gain": result.detectable_gain,
        "seconds": round(time.process_time() - start, 2),
    }


def missing_seeds(done: Iterable[int]) -> list[int]:
    """Return the seeds still to run, in an order in which all scenarios advance together."""
    share_done_before = {
        _SEEDS_EACH * position + run: run / scenario.n_runs
        for position, scenario in enumerate(SCENARIOS)
        for run in range(scenario.n_runs)
    }
    missing = share_done_before.keys() - set(done)
    return sorted(missing, key=lambda seed: (share_done_before[seed], seed))


def stored_runs() -> pd.DataFrame:
    """The runs that ``python benchmarks/calibration.py`` wrote, in the order of their seeds."""
    with STORED_RUNS.open() as file:
        return pd.read_csv(file).sort_values("seed", ignore_index=True)


def error_rates(runs: pd.DataFrame) -> pd.DataFrame:
    """For each scenario: the share of runs that recommend VRM, and the gains, in points."""
    rows = []
    for (problem, model, mode, _, noise), some in runs.groupby(_KEY, sort=False):
        found = int((some["recommendation"] != "erm").sum())
        gains = 100 * some["gain"]
        low, high = stats.binomtest(found, len(some)).proportion_ci(0.9)
        rows.append(
            {
                "helps": noise > 0 or problem in _WITH_A_GAIN,
                "problem": problem,
                "model": model,
                "mode": mode,
                "runs": len(some),
                "found": found,
                "low": low,
                "high": high,
                # Held-out gains are unbiased, so their mean over fresh data is the true gain.
                "true_gain": gains.mean(),
                "true_gain_stderr": gains.sem(),
                # Shift the true gain until four runs in five have a lower limit above zero.
                "gain_for_80": gains.mean() - 100 * some["highest_low"].quantile(0.2),
                "promised_gain": 100 * some["detectable_gain"].median(),
            }
        )
    return pd.DataFrame(rows)


def rates_table(rates: pd.DataFrame) -> pd.DataFrame:
    """Lay out rows of `error_rates` for reading. Gains are in points."""
    table = pd.DataFrame(
        {
            "setting": f"{row.model}, {row.mode}, {row.problem}".removesuffix(", rows"),
            "true gain": f"{row.true_gain:z.2f} ± {row.true_gain_stderr:.2f}",
            "VRM chosen": f"{row.found} of {row.runs}",
            "90% interval": f"{row.low:.0%} to {row.high:.0%}",
        }
        for row in rates.itertuples()
    )
    if rates["helps"].all():
        table["gain for 80%"] = [f"{gain:.1f}" for gain in rates["gain_for_80"]]
    return table
