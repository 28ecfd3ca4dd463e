"""Certificates on real data: their size, their coverage, and what a leak does to them."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import logit, ndtr
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, normalize

from vrmlib._checks import FloatArray, IntArray, Seed, as_generator
from vrmlib.bounds import held_out_bound, kl_inverse
from vrmlib.certification import Certificate, PACBayesClassifier, certify
from vrmlib.datasets import load_dataset

Tasks = Mapping[str, tuple[FloatArray, IntArray]]


def load_tasks(names: Iterable[str]) -> Tasks:
    """Return two-class tables with labels 0 and 1; a name such as "mnist 0 vs 1" cuts one out."""
    tasks, load = {}, cache(load_dataset)
    for name in names:
        if pair := re.fullmatch(r"(\w+) (\d+) vs (\d+)", name):
            dataset, first, second = load(pair[1]), int(pair[2]), int(pair[3])
            keep = np.isin(dataset.y, (first, second))
            tasks[name] = dataset.X[keep], (dataset.y[keep] == second).astype(np.intp)
        else:
            dataset = load(name.replace(" ", "_"))
            tasks[name] = dataset.X, dataset.y.astype(np.intp)
    return tasks


def gibbs_risk(model: Any, X: FloatArray, y: IntArray) -> float:
    """Return a Gibbs classifier's error rate on the rows, averaged exactly over its draws."""
    return float(np.mean(np.sum(model.predict_proba(X) * (model.classes_ != y[:, None]), axis=1)))


def against_test_error(tasks: Tasks, *, n_seeds: int, random_state: Seed = None) -> pd.DataFrame:
    """Certify on 80% of each table and test on the rest; one row a table and seed."""
    records = []
    for name, X, y, seed in _runs(tasks, n_seeds, random_state):
        X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.2, random_state=seed)
        held_out = _held_out(X_train, y_train, random_state=seed)
        vote = _pac_bayes(X_train, y_train, random_state=seed)
        records.append(
            {
                "table": name,
                "rows": len(y_train),
                "held-out bound": held_out.bound,
                "test error": 1 - held_out.model.score(X_test, y_test),
                "PAC-Bayes bound": vote.certificate_.bound,
                "Gibbs test error": gibbs_risk(vote.certificate_.model, X_test, y_test),
                "vote test error": 1 - vote.score(X_test, y_test),
                "smaller class": min(y.mean(), 1 - y.mean()),
                "divergence": vote.divergence_,
                "width": vote.width_,
            }
        )
    return pd.DataFrame(records)


def compare_methods(tasks: Tasks, *, n_seeds: int, random_state: Seed = None) -> pd.DataFrame:
    """Give each method the whole table and the same split; one row a table and seed."""
    records = []
    for name, X, y, seed in _runs(tasks, n_seeds, random_state):
        held_out = _held_out(X, y, random_state=seed)
        kl, catoni = (
            _pac_bayes(X, y, inequality=inequality, random_state=seed).certificate_
            for inequality in ("kl", "catoni")
        )
        records.append(
            {
                "table": name,
                "kl": kl.bound,
                "excess loss": excess_loss_bound(X, y, held_out.rows),
                "Catoni": catoni.bound,
                "held-out": held_out.bound,
            }
        )
    return pd.DataFrame(records)


def excess_loss_bound(X: FloatArray, y: IntArray, rows: IntArray, delta: float = 0.05) -> float:
    """Bound the Gibbs risk by the prior's error, plus new mistakes, minus mended ones."""
    others = np.setdiff1d(np.arange(len(y)), rows)
    varied = X[:, np.ptp(X[others], axis=0) > 0]
    scaler, logistic = _logistic().fit(varied[others], y[others])
    direction = normalize([np.append(logistic.coef_, logistic.intercept_)])[0]
    features = np.column_stack([scaler.transform(varied[rows]), np.ones(len(rows))])
    signed_rows = (2.0 * y[rows, None] - 1) * normalize(features)
    n, is_wrong = len(rows), signed_rows @ direction <= 0
    priors = np.outer(2.0 ** np.arange(8), direction)
    cost = math.log(2 * len(priors) * math.sqrt(n) / (delta / 4))
    # A lower bound on the mended share is 1 minus an upper bound on the rest, in which every row
    # that the prior gets right counts in full.
    parts = [(signed_rows[~is_wrong], 0), (signed_rows[is_wrong], n - is_wrong.sum())]

    def excess(weights: FloatArray, prior: FloatArray) -> tuple[float, FloatArray]:
        move = weights - prior
        value, gradient = -1.0, np.zeros_like(move)
        for part, fixed_count in parts:
            margins = part @ weights
            q = min(max((ndtr(-margins).sum() + fixed_count) / n, 1e-12), 1.0)
            p = kl_inverse(q, (float(move @ move) / 2 + cost) / n)
            value += p
            if p < 1:
                # Differentiate kl(q || p) = budget.
                by_q = -np.exp(-(margins**2) / 2) @ part / math.sqrt(2 * math.pi)
                gradient += p * (1 - p) / (p - q) * ((logit(p) - logit(q)) * by_q + move) / n
        return value, gradient

    options = {"maxiter": 200, "ftol": 1e-10, "gtol": 1e-8}
    lowest_excess = min(
        minimize(excess, prior, args=(prior,), jac=True, method="L-BFGS-B", options=options).fun
        for prior in priors
    )
    return held_out_bound(int(is_wrong.sum()), n, delta=delta / 2).value + float(lowest_excess)


def resample_table(
    X: FloatArray, y: IntArray, *, n_repeats: int, delta: float = 0.05, random_state: Seed = None
) -> pd.DataFrame:
    """Draw samples from a table with replacement, so that the true risk is the table's error."""
    rng, records = as_generator(random_state), []
    for _ in range(n_repeats):
        rows = rng.integers(len(y), size=len(y))
        held_out = _held_out(X[rows], y[rows], delta=delta, random_state=rng)
        gibbs = _pac_bayes(X[rows], y[rows], delta=delta, random_state=rng).certificate_
        risk = 1 - held_out.model.score(X, y)
        records += [
            ("held-out", held_out.bound, risk),
            ("PAC-Bayes", gibbs.bound, gibbs_risk(gibbs.model, X, y)),
            ("no margin", held_out.empirical_risk, risk),
        ]
    frame = pd.DataFrame(records, columns=["method", "bound", "risk"])
    return frame.assign(miss=frame["risk"] > frame["bound"])


def shuffle_labels(X: FloatArray, *, n_seeds: int, random_state: Seed = None) -> pd.DataFrame:
    """Certify on balanced labels in random order, which no classifier can predict."""
    rng, records = as_generator(random_state), []
    for _ in range(n_seeds):
        y = rng.permutation(np.arange(len(X)) % 2)
        held_out = _held_out(X, y, random_state=rng)
        gibbs = _pac_bayes(X, y, random_state=rng).certificate_
        records.append({"held-out": held_out.bound, "PAC-Bayes": gibbs.bound})
    return pd.DataFrame(records)


def leak_by_selection(
    n_samples: int, n_features: int, *, n_seeds: int, random_state: Seed = None
) -> pd.DataFrame:
    """Certify on pure noise, with 20 features selected after the split or before it."""
    rng, records = as_generator(random_state), []
    for _ in range(n_seeds):
        X, y = rng.normal(size=(n_samples, n_features)), rng.integers(2, size=n_samples)
        inside = certify(make_pipeline(SelectKBest(k=20), _logistic()), X, y, random_state=rng)
        before = certify(_logistic(), SelectKBest(k=20).fit_transform(X, y), y, random_state=rng)
        records.append({"inside": inside.bound, "before": before.bound})
    return pd.DataFrame(records)


def noise_two_ways(
    weights: FloatArray, row: FloatArray, *, n_draws: int, random_state: Seed = None
) -> tuple[FloatArray, FloatArray]:
    """Draw weights from N(w, I), and rows from the Gaussian vicinity of width |x| / |w|."""
    noise = as_generator(random_state).normal(size=(2, n_draws, len(row)))
    return weights + noise[0], row + noise[1] * math.hypot(*row) / math.hypot(*weights)


def _logistic() -> Any:
    return make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000))


# The samples are drawn with replacement, so rows that coincide are still independent draws.
def _held_out(X: FloatArray, y: IntArray, **options: Any) -> Certificate:
    return certify(_logistic(), X, y, independent=True, **options)


def _pac_bayes(X: FloatArray, y: IntArray, **options: Any) -> PACBayesClassifier:
    return PACBayesClassifier(independent=True, **options).fit(X, y)


def _runs(
    tasks: Tasks, n_seeds: int, random_state: Seed
) -> Iterator[tuple[str, FloatArray, IntArray, int]]:
    seeds = as_generator(random_state).integers(2**31, size=n_seeds).tolist()
    return ((name, X, y, seed) for name, (X, y) in tasks.items() for seed in seeds)
