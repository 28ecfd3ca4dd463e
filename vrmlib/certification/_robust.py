"""The certificate against small changes of the input (R14), by randomised smoothing."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
from sklearn.utils import _safe_indexing, check_array, column_or_1d, indexable

from vrmlib._checks import FloatArray, IntArray, Seed, as_generator, check_count
from vrmlib._input.tables import as_table, column_names, numeric_columns, take_columns, write_block
from vrmlib._input.vicinity import refitted_vicinity
from vrmlib.bounds import robust_bound
from vrmlib.certification._capped_loss import CELLS_AT_ONCE, check_prediction_count
from vrmlib.certification._certificate import Certificate, write_statement
from vrmlib.certification._fitting import check_estimator, fit_on, seeded_clone
from vrmlib.certification._predictors import FittedClassifier
from vrmlib.certification._split import one_row_of_each, split_rows
from vrmlib.vicinities import Gaussian


def certify_robust(
    estimator: Any,
    X: Any,
    y: Any,
    *,
    sigma: float,
    radius: float,
    n_draws: int = 1000,
    delta: float = 0.05,
    holdout: float = 0.5,
    groups: Any = None,
    params: Mapping[str, Any] | None = None,
    random_state: Seed = None,
    columns: Any = None,
    independent: bool = False,
) -> Certificate:
    """Bound the share of new rows that a change of length ``radius`` can make wrong (R14).

    The predictor is the *vote*: the class that the fitted estimator returns most often when
    Gaussian noise is added to a row. Where phi, its error rate under that noise, is low enough, no
    nearby input flips the vote. See `robust_bound`. To compare k radii or widths, ask each for
    ``delta / k``.

    Parameters
    ----------
    estimator : scikit-learn classifier
        It is cloned and fitted on part of the rows. One that was trained on the same noise, such
        as ``VicinalClassifier(model, Gaussian(sigma, relative_to=None))``, often does better.
    X : array-like or DataFrame of shape (n_samples, n_features)
        At least 10 rows. The columns that get noise must hold numbers, none missing, and noise and
        distance are in their units.
    y : array-like of shape (n_samples,)
        Labels of two or more classes.
    sigma : float
        The standard deviation of the noise in each column that gets any.
    radius : float
        The Euclidean length of the changes to withstand. The default ``n_draws`` reaches 2.6 times
        ``sigma``.
    n_draws : int, default=1000
        Noisy copies of each held-out row, at most a billion in all.
    delta : float, default=0.05
        The largest allowed probability that the bound is wrong.
    holdout : float, default=0.5
        The share of the rows, or groups, kept for the bound.
    groups : array-like of shape (n_samples,), optional
        As in `certify`. The bound uses one random row of each held-out group.
    params : dict, optional
        Arguments for ``estimator.fit``, as in `certify`.
    random_state : int, Generator, RandomState or None, default=None
        Seeds the split, the noise, and each part of ``estimator`` whose ``random_state`` is None.
    columns : names, positions, boolean mask or callable, optional
        The columns that may change. By default all but binary features and the categories and
        exact values that the model reads, which are found on the rows that it is fitted on. The
        statement names the columns that it holds fixed.
    independent : bool, default=False
        As in `certify`: assert that equal rows are separate cases.

    Returns
    -------
    Certificate
        One minus ``bound`` is the certified accuracy, and ``empirical_risk`` is the share of
        ``rows`` that failed the test. The claim is about the exact vote; ``model.predict``
        estimates it from ``n_draws`` copies, and ``model.estimator`` is the fitted clone.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.naive_bayes import GaussianNB
    >>> from vrmlib import certify_robust
    >>> X, y = load_iris(return_X_y=True)
    >>> certificate = certify_robust(GaussianNB(), X, y, sigma=0.2, radius=0.1, random_state=0)
    >>> certificate.bound < 0.3
    True
    >>> certificate.model.predict(X[:3])
    array([0, 0, 0])
    """
    check_estimator(estimator, "only a vote among classes can be certified as robust")
    n_draws = check_count("n_draws", n_draws)
    setting = {"sigma": sigma, "radius": radius, "delta": delta}
    robust_bound([0], n_draws, **setting)  # Refuses a bad setting before the fit.
    X, y = indexable(as_table(X), column_or_1d(y, warn=True))
    _check_table(X)
    rng = as_generator(random_state)
    split = split_rows(X, y, groups, holdout, rng, independent=independent)
    check_prediction_count(split.n, n_draws)
    model = seeded_clone(estimator, rng)
    moved = _columns_to_move(model, _safe_indexing(X, split.fit_rows), y[split.fit_rows], columns)
    _as_numbers(take_columns(X, moved))
    model = fit_on(model, X, y, split.fit_rows, params)
    vote = SmoothedClassifier(model, float(sigma), n_draws, int(rng.integers(2**63)), moved)
    fixed = np.setdiff1d(np.arange(X.shape[1]), moved)
    held = f", with columns {column_names(X, fixed)} held fixed," if fixed.size else ""

    rows = one_row_of_each(split.rows, split.units, rng)
    is_right = vote.classes_ == y[rows, None]
    n_wrong = n_draws - np.sum(vote.count_votes(_safe_indexing(X, rows)) * is_right, axis=1)
    bound = robust_bound(n_wrong, n_draws, **setting)
    failed = bound.terms["empirical"]
    statement = write_statement(
        f"the exact majority vote of this {type(model).__name__} under Gaussian noise of width "
        f"{sigma:g}",
        bound.value,
        delta,
        f"{round(failed * split.n):,} of the {split} held out failed a test on {n_draws:,} noisy "
        "copies",
        # The claim is a template, in which a column's name must stay text.
        claim=f"errs somewhere within distance {radius:g}"
        + held.replace("{", "{{").replace("}", "}}")
        + " of at most {percent}% of new rows",
        grouped=split.grouped,
    )
    return Certificate(bound.value, vote, float(delta), failed, rows, statement)


def _check_table(X: Any) -> None:
    if sparse.issparse(X) or X.ndim != 2 or not numeric_columns(X).size:
        _as_numbers(X)


def _columns_to_move(model: Any, X: Any, y: Any, columns: Any) -> IntArray:
    noise = refitted_vicinity(Gaussian(1.0, None, columns), X, y, True, [model])
    if noise.is_dirac:
        raise ValueError(
            "Every column is a binary feature or a category, so none would get noise. Name those "
            "that may change in `columns`."
        )
    return noise.columns_


class SmoothedClassifier(FittedClassifier):
    """The majority vote of a fitted classifier over noisy copies of each row."""

    # The positions that get noise. In a pickle of release 0.2, all do.
    columns: IntArray | None = None

    def __init__(
        self, estimator: Any, sigma: float, n_draws: int, seed: int, columns: IntArray
    ) -> None:
        self.estimator = estimator
        self.sigma = sigma
        self.n_draws = n_draws
        self.seed = seed
        self.columns = columns
        self.classes_ = np.asarray(estimator.classes_)

    def count_votes(self, X: Any) -> IntArray:
        """Return how many of each row's independent copies go to each class."""
        _check_table(X := as_table(X))
        columns = np.arange(X.shape[1]) if self.columns is None else self.columns
        data, rng = _as_numbers(take_columns(X, columns)), np.random.default_rng(self.seed)
        counts = np.zeros((len(data), len(self.classes_)), dtype=np.intp)
        n_copies, at_once = len(data) * self.n_draws, max(1, CELLS_AT_ONCE // (data.shape[1] + 8))
        for start in range(0, n_copies, at_once):
            origin = np.arange(start, min(start + at_once, n_copies)) // self.n_draws
            copies = rng.normal(scale=self.sigma, size=(len(origin), data.shape[1])) + data[origin]
            predicted = column_or_1d(
                self.estimator.predict(write_block(X, origin, columns, copies))
            )
            np.add.at(counts, (origin, pd.Index(self.classes_).get_indexer(predicted)), 1)
        return counts

    def predict(self, X: Any) -> NDArray[Any]:
        """Return the class with the most votes."""
        return self.classes_[self.count_votes(X).argmax(axis=1)]

    def predict_proba(self, X: Any) -> FloatArray:
        """Return each class's share of the votes."""
        return self.count_votes(X) / self.n_draws

    def __repr__(self) -> str:
        return f"SmoothedClassifier({self.estimator!r}, sigma={self.sigma:g})"


def _as_numbers(X: Any) -> Any:
    try:
        return check_array(X, dtype=np.float64)
    except (TypeError, ValueError) as error:
        cause = str(error).splitlines()[0]
        raise ValueError(
            f"Gaussian noise needs a dense table of finite numbers: {cause}"
        ) from error
