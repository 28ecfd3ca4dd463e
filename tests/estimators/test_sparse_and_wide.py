import itertools
import tracemalloc

import numpy as np
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression, Ridge

from vrmlib import Dirac, Dropout, Gaussian, Mixup, VicinalLogisticRegression, VicinalRidge
from vrmlib.estimators import _least_squares, _logistic

rng = np.random.default_rng(0)
COUNTS = rng.poisson(0.6, size=(40, 12)).astype(float)
TARGET = COUNTS[:, :6].sum(axis=1) - COUNTS[:, 6:].sum(axis=1) + rng.normal(size=40)
WEIGHT = rng.uniform(0, 2, 40)


def every_draw(X, y, weight, p):
    """List all 2^d ways to drop features, with their probabilities."""
    masks = np.array(list(itertools.product([0, 1], repeat=X.shape[1])))
    odds = np.where(masks, 1 - p, p).prod(axis=1)
    points = (X[:, None] * masks / (1 - p)).reshape(-1, X.shape[1])
    return points, y.repeat(len(masks)), np.outer(weight, odds).ravel()


def peak_megabytes(work):
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


@pytest.mark.parametrize("container", [np.array, sparse.csr_matrix, sparse.coo_array])
@pytest.mark.parametrize("n_rows", [5, 40])
def test_ridge_minimises_the_dropout_risk_exactly(container, n_rows):
    X, y, weight = COUNTS[:n_rows, :8], TARGET[:n_rows], WEIGHT[:n_rows]
    expected = Ridge(0.5).fit(*every_draw(X, y, weight, 0.7))
    found = VicinalRidge(Dropout(0.7), alpha=0.5).fit(container(X), y, weight)
    np.testing.assert_allclose(found.coef_, expected.coef_, atol=1e-7)
    np.testing.assert_allclose(found.predict(container(X)), expected.predict(X), atol=1e-7)


def test_logistic_dropout_is_close_to_the_exact_minimum():
    X, y = 1.0 * (COUNTS > 0), TARGET > 0
    expected = LogisticRegression(tol=1e-8).fit(*every_draw(X, y, np.ones(40), 0.5))
    found = VicinalLogisticRegression(Dropout(0.5)).fit(sparse.csr_array(X), y)
    plain = LogisticRegression().fit(X, y)
    miss, effect = (np.linalg.norm(m.coef_ - expected.coef_) for m in (found, plain))
    assert miss < 0.05 * effect


@pytest.mark.parametrize(
    "vicinity", [Dirac(), Dropout(), Dropout(columns=[1, 4]), Mixup(1.0), Mixup(1.0, [1, 4])]
)
@pytest.mark.parametrize(
    ("model", "y"),
    [
        (VicinalRidge(), np.column_stack([TARGET, TARGET**2])),
        (VicinalRidge(alpha=0), TARGET),
        (VicinalLogisticRegression(tol=1e-8, n_draws=8, random_state=0), TARGET > 0),
        (VicinalLogisticRegression(tol=1e-8, n_draws=8, random_state=0), np.arange(40) % 3),
    ],
)
def test_sparse_rows_give_the_dense_fit(vicinity, model, y):
    X = np.column_stack([COUNTS, np.zeros(40)])
    model = clone(model).set_params(vicinity=vicinity)
    dense, thin = (clone(model).fit(rows, y, WEIGHT) for rows in (X, sparse.csr_array(X)))
    np.testing.assert_allclose(thin.coef_, dense.coef_, atol=1e-5)


@pytest.mark.parametrize("kind", [VicinalRidge, VicinalLogisticRegression])
def test_sparse_rows_are_never_made_dense(kind):
    X = sparse.random_array((2000, 30_000), density=0.001, rng=0, format="csr")
    assert peak_megabytes(lambda: kind(Dropout()).fit(X, np.arange(2000) % 2)) < 48


@pytest.mark.parametrize(
    "vicinity", [Dirac(), Gaussian(0.5), Gaussian(0.1, "norm"), Mixup(1.0), Mixup(1.0, [0, 2])]
)
def test_wide_rows_give_the_fit_of_the_normal_equations(vicinity, monkeypatch):
    X = np.random.default_rng(1).normal(size=(10, 50)) * np.geomspace(0.1, 100, 50)
    model = VicinalRidge(vicinity)
    by_rows = clone(model).fit(X, TARGET[:10], WEIGHT[:10])
    monkeypatch.setattr(_least_squares, "_MAX_LEVERAGE", 0)
    np.testing.assert_allclose(by_rows.coef_, model.fit(X, TARGET[:10], WEIGHT[:10]).coef_, 1e-6)


def test_wide_rows_need_no_matrix_of_features():
    X = np.random.default_rng(0).normal(size=(100, 5000))
    assert peak_megabytes(lambda: VicinalRidge().fit(X, X[:, 0])) < 50


def test_batches_of_rows_give_the_same_fit(monkeypatch):
    model, y = VicinalLogisticRegression(Gaussian(0.3, "covariance")), np.arange(40) % 3
    whole = clone(model).fit(COUNTS, y, x_std=COUNTS / 4)
    monkeypatch.setattr(_logistic, "_COVARIANCE_CELLS_AT_ONCE", 9 * 7)
    np.testing.assert_allclose(model.fit(COUNTS, y, x_std=COUNTS / 4).coef_, whole.coef_, atol=1e-8)


def test_too_many_classes_for_per_row_noise_raises():
    X, y = np.zeros((3000, 2)), np.arange(3000) % 200
    with pytest.raises(ValueError, match=r"200 x 200.*3,000 rows.*VicinalClassifier"):
        VicinalLogisticRegression().fit(X, y, x_std=X + 1)
