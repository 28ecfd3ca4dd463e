"""The certificate against small changes of the input (R14), by randomised smoothing."""

import textwrap
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.utils import check_array, column_or_1d, indexable

from vrmlib._checks import FloatArray, IntArray, Seed, as_generator, check_count
from vrmlib._input.tables import (
    Matrix,
    MatrixLike,
    as_table,
    column_names,
    flat_rows,
    is_stack,
    numeric_columns,
    take_columns,
    write_block,
)
from vrmlib.bounds import robust_bound
from vrmlib.certification._certificate import (
    Certificate,
    FittedClassifier,
    as_literal,
    write_statement,
)
from vrmlib.certification._classes import check_some_label_is_known, measure_class_errors
from vrmlib.certification._fitting import (
    CELLS_PER_BATCH,
    check_estimator,
    check_prediction_count,
    fit_on,
    model_to_fit,
    select_rows,
    with_fresh_copy_notice,
)
from vrmlib.certification._split import HoldoutSplit, hold_out_all, holdout_split, one_row_per_unit
from vrmlib.vicinities import Gaussian, fit_fixed_kernel, fit_for_models


def certify_robust(
    estimator: BaseEstimator,
    X: MatrixLike,
    y: ArrayLike,
    *,
    sigma: float,
    radius: float,
    n_draws: int = 1000,
    delta: float = 0.05,
    holdout: float = 0.5,
    groups: ArrayLike | None = None,
    params: Mapping[str, Any] | None = None,
    random_state: Seed = None,
    columns: Any = None,
    independent: bool = False,
    prefit: bool = False,
) -> Certificate:
    """Bound the share of new rows that a change of length ``radius`` can make wrong (R14).

    The predictor is the *vote*: the class that the fitted estimator returns most often when
    Gaussian noise is added to a row. Where phi, its error rate under that noise, is low enough, no
    nearby input flips the vote. See `robust_bound`. To compare k radii or widths, ask each for
    ``delta / k``.

    Parameters
    ----------
    estimator : scikit-learn classifier
        Unless ``prefit``, it is cloned and fitted on part of the rows. One that was trained on the
        same noise, such as ``VicinalClassifier(model, Gaussian(sigma, relative_to=None))``, often
        does better.
    X : array-like or DataFrame of shape (n_samples, n_features)
        At least 10 rows. The columns that get noise must hold numbers, none missing, and noise and
        distance are in their units. In an array of images or series, each value is a column.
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
    prefit : bool, default=False
        As in `certify`: assert that the fitted ``estimator`` never saw these rows, and certify its
        vote on all of them. Their values may then not choose the ``columns``. By default every
        column of numbers gets noise, binary or not, and the call stops if the model reads one
        exactly.

    Returns
    -------
    Certificate
        One minus ``bound`` is the certified accuracy, and ``empirical_risk`` is the share of
        ``rows`` that failed the test. The claim is about the exact vote; ``model.predict``
        estimates it from ``n_draws`` copies, and ``model.estimator`` is the fitted clone, or
        with ``prefit`` is ``estimator`` itself. ``class_errors`` are the vote's, on the rows as
        they are.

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
    why_classifier = "only a vote among classes can be certified as robust"
    check_estimator(estimator, why_classifier, prefit=prefit, params=params)
    n_draws = check_count("n_draws", n_draws)
    robust_bound([0], n_draws, sigma=sigma, radius=radius, delta=delta)  # Checks the settings.
    X, labels = indexable(as_table(X), column_or_1d(y, warn=True))
    flat = flat_rows(X)
    _check_dense_table(flat)
    rng = as_generator(random_state)
    if prefit:
        split = hold_out_all(X, labels, groups, independent=independent)
        check_some_label_is_known(estimator, labels)
        model = estimator
    else:
        split = holdout_split(X, labels, groups, holdout, rng, independent=independent)
        model, params = model_to_fit(estimator, X, labels, split.fit_rows, params, rng)
    check_prediction_count(split.n_units, n_draws)

    noisy_columns = _columns_to_move(model, X, labels, split, columns)
    _as_numbers(take_columns(flat, noisy_columns))  # Refuses text or a gap before the fit.
    if not prefit:
        model = fit_on(model, X, labels, split.fit_rows, params)
    vote = SmoothedClassifier(model, float(sigma), n_draws, int(rng.integers(2**63)), noisy_columns)

    rows = one_row_per_unit(split.bound_rows, split.units, rng)
    split = replace(split, bound_rows=rows, units=np.arange(len(rows)))
    X_held, y_held = select_rows(X, labels, rows)
    votes = vote.count_votes(X_held)
    n_right = votes.sum(axis=1, where=vote.classes_ == y_held[:, None])
    bound = robust_bound(n_draws - n_right, n_draws, sigma=sigma, radius=radius, delta=delta)
    share_failed = bound.terms["empirical"]
    n_failed = round(share_failed * split.n_units)
    is_wrong = vote.classes_[votes.argmax(axis=1)] != y_held
    class_errors = measure_class_errors(vote, is_wrong, labels, split)
    statement = write_statement(
        f"the exact majority vote of this {type(model).__name__} under Gaussian noise of width "
        f"{sigma:g}",
        bound.value,
        delta,
        f"{n_failed:,} of the {split} held out failed a test on {n_draws:,} noisy copies",
        claim=_robustness_claim(flat, noisy_columns, radius),
        grouped=split.grouped,
        assuming=split.assumption,
        class_errors=class_errors,
    )
    found = Certificate(
        bound.value, vote, float(delta), share_failed, rows, statement, class_errors
    )
    return found if prefit else with_fresh_copy_notice(found, estimator, "certify_robust")


def _robustness_claim(X: Matrix, noisy_columns: IntArray, radius: float) -> str:
    """Return the ``claim`` for `write_statement`, which names the columns that get no noise."""
    claim = f"errs somewhere within distance {radius:g}"
    fixed_columns = np.setdiff1d(np.arange(X.shape[1]), noisy_columns)
    if fixed_columns.size:
        claim += f", with columns {as_literal(column_names(X, fixed_columns))} held fixed,"
    return claim + " of at most {percent}% of new rows"


def _check_dense_table(X: Matrix) -> None:
    """Raise, with scikit-learn's reason, unless ``X`` is a dense table with a numeric column."""
    if sparse.issparse(X) or X.ndim != 2 or not numeric_columns(X).size:
        _as_numbers(X)


def _columns_to_move(
    model: BaseEstimator, X: MatrixLike, y: NDArray[Any], split: HoldoutSplit, columns: Any
) -> IntArray:
    unfitted = Gaussian(1.0, relative_to=None, columns=columns)
    if split.is_prefit:
        remedy = "Name the columns that may change in `columns`."
        noise = fit_fixed_kernel(unfitted, X, y, has_classes=True, models=[model], remedy=remedy)
    else:
        X_fit, y_fit = select_rows(X, y, split.fit_rows)
        noise = fit_for_models(unfitted, X_fit, y_fit, has_classes=True, models=[model])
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
        self, estimator: BaseEstimator, sigma: float, n_draws: int, seed: int, columns: IntArray
    ) -> None:
        self.estimator = estimator
        self.sigma = sigma
        self.n_draws = n_draws
        self.seed = seed
        self.columns = columns
        self.classes_ = np.asarray(estimator.classes_)

    def count_votes(self, X: MatrixLike) -> IntArray:
        """Return how many of each row's independent copies go to each class."""
        given = as_table(X)
        X = flat_rows(given)
        _check_dense_table(X)
        columns = np.arange(X.shape[1]) if self.columns is None else self.columns
        values = _as_numbers(take_columns(X, columns))
        n_rows, n_columns = values.shape
        n_copies = n_rows * self.n_draws
        batch_size = max(1, CELLS_PER_BATCH // (n_columns + 8))

        rng = np.random.default_rng(self.seed)
        classes = pd.Index(self.classes_)
        counts = np.zeros((n_rows, len(classes)), dtype=np.intp)
        for start in range(0, n_copies, batch_size):
            origin = np.arange(start, min(start + batch_size, n_copies)) // self.n_draws
            noisy = rng.normal(scale=self.sigma, size=(len(origin), n_columns)) + values[origin]
            copies = write_block(X, origin, columns, noisy)
            if is_stack(given):
                copies = copies.reshape(-1, *given.shape[1:])
            predicted = column_or_1d(self.estimator.predict(copies))
            np.add.at(counts, (origin, classes.get_indexer(predicted)), 1)
        return counts

    def predict(self, X: MatrixLike) -> NDArray[Any]:
        """Return the class with the most votes."""
        return self.classes_[self.count_votes(X).argmax(axis=1)]

    def predict_proba(self, X: MatrixLike) -> FloatArray:
        """Return each class's share of the votes."""
        return self.count_votes(X) / self.n_draws

    def __repr__(self) -> str:
        return f"SmoothedClassifier({self.estimator!r}, sigma={self.sigma:g})"


def _as_numbers(X: MatrixLike) -> FloatArray:
    try:
        return check_array(X, dtype=np.float64)
    except (TypeError, ValueError) as error:
        cause = textwrap.shorten(str(error).splitlines()[0], 200)
        raise ValueError(
            f"Gaussian noise needs a dense table of finite numbers: {cause}"
        ) from error
