"""The certificates R11 to R14, repeated over samples. A table resampled is its own population."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtr
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from vrmlib._checks import FloatArray, IntArray, Seed, as_generator
from vrmlib.bounds import betting_bound, held_out_bound, robust_bound
from vrmlib.certification import certify, certify_margin
from vrmlib.estimators import VicinalClassifier
from vrmlib.experiments.certificates import Tasks
from vrmlib.vicinities import Gaussian


def margin_against_test_error(
    tasks: Tasks, *, n_seeds: int, random_state: Seed = None
) -> pd.DataFrame:
    """Certify on 80% of each table and test on the rest; one row a table, method and seed."""
    linear = make_pipeline(MinMaxScaler(), SVC(kernel="linear"))
    methods: dict[str, tuple[Any, Any]] = {
        "RBF SVC": (certify_margin, make_pipeline(MinMaxScaler(), SVC())),
        "linear SVC": (certify_margin, linear),
        "vicinal": (certify_margin, "vicinal"),
        "held-out": (certify, linear),
    }
    records = []
    for seed in as_generator(random_state).integers(2**31, size=n_seeds).tolist():
        for name, table in tasks.items():
            X, X_test, y, y_test = train_test_split(*table, test_size=0.2, random_state=seed)
            for method, (make, model) in methods.items():
                found = make(model, X, y, random_state=seed)
                records.append((name, method, found.bound, 1 - found.model.score(X_test, y_test)))
    return pd.DataFrame(records, columns=["table", "method", "bound", "test error"])


def margin_coverage(
    X: FloatArray, y: IntArray, n_samples: int, *, n_repeats: int, random_state: Seed = None
) -> pd.DataFrame:
    """Certify a linear SVC on each of many samples; one row a sample."""
    rng, records = as_generator(random_state), []
    for rows in rng.integers(len(y), size=(n_repeats, n_samples)):
        options: dict[str, Any] = {"independent": True, "random_state": rng}
        found = certify_margin(SVC(kernel="linear"), X[rows], y[rows], **options)
        records.append((1 - found.model.score(X, y), found.bound, found.empirical_risk))
    return pd.DataFrame(records, columns=["risk", "bound", "bare"])


def loss_coverage(
    losses: FloatArray, cap: float, n_samples: int, *, n_repeats: int, random_state: Seed = None
) -> pd.DataFrame:
    """Bound the mean of a population of capped losses from samples of it; one row a sample."""
    samples = as_generator(random_state).choice(losses, size=(n_repeats, n_samples))
    bounds = [betting_bound(sample, loss_range=(0, cap)).value for sample in samples]
    return pd.DataFrame({"risk": losses.mean(), "bound": bounds, "bare": samples.mean(axis=1)})


def invariance_coverage(
    models: Mapping[str, Any],
    X: Any,
    y: Any,
    symmetries: IntArray,
    n_samples: int,
    *,
    n_fits: int,
    n_repeats: int,
    random_state: Seed = None,
) -> pd.DataFrame:
    """Set R13, on whole orbits, beside R10 on the same rows; ``n_repeats`` samples for each fit.

    Each row of ``symmetries`` is a permutation of the columns.
    """
    rng, frames = as_generator(random_state), []
    for name, model in models.items():
        for seen in rng.integers(len(y), size=(n_fits, n_samples)):
            fitted = clone(model).fit(X[seen], y[seen])
            errors = fitted.predict(X) != y
            phi = np.mean([fitted.predict(X[:, order]) != y for order in symmetries], axis=0)
            samples = rng.integers(len(y), size=(n_repeats, n_samples))
            columns = {
                "model": name,
                "risk": errors.mean(),
                "plain": [held_out_bound(j, n_samples).value for j in errors[samples].sum(axis=1)],
                "bound": [betting_bound(sample).value for sample in phi[samples]],
                "bare": phi[samples].mean(axis=1),
            }
            frames.append(pd.DataFrame(columns))
    return pd.concat(frames, ignore_index=True)


def robust_coverage(
    margins: FloatArray,
    n_samples: int,
    *,
    sigma: float,
    radius: float,
    n_repeats: int,
    random_state: Seed = None,
) -> pd.DataFrame:
    """Bound a linear classifier's robust risk, given each row's signed distance to its boundary."""
    rng, n_draws = as_generator(random_state), 1000
    samples = rng.choice(margins, size=(n_repeats, n_samples))
    bounds = [
        robust_bound(n_wrong, n_draws, sigma=sigma, radius=radius)
        for n_wrong in rng.binomial(n_draws, ndtr(-samples / sigma))
    ]
    return pd.DataFrame(
        [(np.mean(margins <= radius), found.value, found.terms["empirical"]) for found in bounds],
        columns=["risk", "bound", "bare"],
    )


def certified_accuracy(
    X: FloatArray,
    y: IntArray,
    n_samples: int,
    *,
    sigma: float,
    n_draws: int,
    n_repeats: int,
    random_state: Seed = None,
) -> pd.DataFrame:
    """Certify two models, each trained in two ways, at radii up to 2 sigma that share delta.

    Returns the means over samples. ``exact`` is the true robust accuracy of the linear model.
    """
    rng, records = as_generator(random_state), []
    # The certificate is for changes in any direction, so two-valued columns move too.
    vicinity = Gaussian(sigma, relative_to=None, columns=list(range(X.shape[1])))
    radii = sigma * np.linspace(0, 2, 11)
    models = {"linear": LogisticRegression(), "tree": DecisionTreeClassifier(random_state=0)}
    for seen, held in rng.integers(len(y), size=(n_repeats, 2, n_samples)):
        copies = vicinity.fit(X).sample(X[held], y[held], n_draws, rng)
        for name, model in models.items():
            vicinal = VicinalClassifier(model, vicinity, n_draws=10, random_state=rng)
            for training, unfitted in [("ERM", model), ("VRM", vicinal)]:
                fitted = unfitted.fit(X[seen], y[seen])
                n_wrong = np.bincount(copies.origin, fitted.predict(copies.X) != copies.y)
                for radius in radii:
                    bound = robust_bound(
                        n_wrong, n_draws, sigma=sigma, radius=radius, delta=0.05 / len(radii)
                    )
                    exact = _robust_accuracy(fitted, X, y, radius) if name == "linear" else np.nan
                    records.append((name, training, radius, 1 - bound.value, exact))
    frame = pd.DataFrame(records, columns=["model", "training", "radius", "certified", "exact"])
    return frame.groupby(["model", "training", "radius"], as_index=False).mean()


def _robust_accuracy(linear: Any, X: FloatArray, y: IntArray, radius: float) -> float:
    scores = (2 * y - 1) * (X @ linear.coef_[0] + linear.intercept_)
    return float(np.mean(scores > radius * np.linalg.norm(linear.coef_)))
