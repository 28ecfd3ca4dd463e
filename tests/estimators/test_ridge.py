import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LinearRegression, Ridge

from vrmlib import (
    Dirac,
    FunctionVicinity,
    Gaussian,
    Mixup,
    UniformBall,
    VicinalRegressor,
    VicinalRidge,
)

RNG = np.random.default_rng(0)
X = RNG.normal(size=(25, 3)) @ [[1, 0.7, 0], [0, 1, 0.5], [0, 0, 2]] + 1
y = X @ [1, -1, 0.5] + RNG.normal(size=25)
WEIGHT, ERRORS = RNG.uniform(0.2, 2, 25), RNG.uniform(0, 1, X.shape)


@pytest.mark.parametrize("target", [y, y[:, None], np.column_stack([y, y**2])])
def test_dirac_is_ridge(target):
    ours = VicinalRidge(Dirac(), alpha=3.0).fit(X, target, WEIGHT)
    theirs = Ridge(alpha=3.0).fit(X, target, WEIGHT)
    np.testing.assert_allclose(ours.coef_, theirs.coef_, strict=True)
    np.testing.assert_allclose(ours.predict(X), theirs.predict(X), strict=True)


@given(width=st.floats(0.01, 10), alpha=st.floats(0, 10))
def test_each_vicinity_is_ridge_with_another_penalty(width, alpha):
    penalties = [
        (Gaussian(width, None), alpha + 25 * width**2),
        (UniformBall(width, None), alpha + 25 * width**2 / 5),
        (Mixup(width), alpha * (2 * width + 1) / (width + 1)),
    ]
    for vicinity, penalty in penalties:
        ours = VicinalRidge(vicinity, alpha=alpha).fit(X, y)
        np.testing.assert_allclose(ours.predict(X), Ridge(penalty).fit(X, y).predict(X))


@pytest.mark.parametrize("errors", [None, ERRORS])
@pytest.mark.parametrize(
    "vicinity",
    [
        *(Gaussian(0.5, scale) for scale in ("std", "covariance", "neighbors", "norm")),
        Gaussian(0.5, "covariance", columns=[0, 2]),
        UniformBall(1.5, "neighbors", columns=[0, 2]),
        Mixup(2.0),
        Mixup(2.0, columns=[0]),
        FunctionVicinity(lambda X, rng: X * rng.uniform(0, 2, X.shape)),
    ],
)
def test_matches_the_wrapper_with_many_draws(vicinity, errors):
    exact = VicinalRidge(vicinity, alpha=5.0, n_draws=5000, random_state=1)
    sampled = VicinalRegressor(Ridge(5.0), vicinity, n_draws=10_000, random_state=0)
    exact.fit(X, y, WEIGHT, errors)
    np.testing.assert_allclose(exact.coef_, sampled.fit(X, y, WEIGHT, errors).coef_, atol=0.006)


def test_dependent_columns_without_a_penalty_give_least_squares():
    rows = np.column_stack([X, X[:, 0] + X[:, 1], np.full(25, 0.1)])
    ours = VicinalRidge(Dirac(), alpha=0).fit(rows, y)
    np.testing.assert_allclose(ours.coef_, LinearRegression().fit(rows, y).coef_, atol=1e-8)


def test_columns_can_be_named():
    frame = pd.DataFrame(X, columns=list("abc"))
    by_name = VicinalRidge(Gaussian(1.0, columns=["b"])).fit(frame, y)
    by_position = VicinalRidge(Gaussian(1.0, columns=[1])).fit(X, y)
    np.testing.assert_allclose(by_name.coef_, by_position.coef_)


def test_a_repeated_column_in_large_units_leaves_the_other_slopes_alone():
    rng = np.random.default_rng(0)
    rows, target = rng.normal(size=(50, 3)), rng.normal(size=50)
    expected = np.linalg.lstsq(np.c_[rows, np.ones(50)], target)[0]
    found = VicinalRidge(Dirac(), alpha=0).fit(rows[:, [0, 1, 2, 2]] * [1, 1, 1e9, 1e9], target)
    np.testing.assert_allclose(found.coef_ * [1, 1, 2e9, 2e9], expected[[0, 1, 2, 2]])


def test_more_features_than_rows_give_the_shortest_slopes():
    rng = np.random.default_rng(0)
    rows, target = rng.normal(size=(6, 10)) * np.geomspace(0.1, 10, 10), rng.normal(size=6)
    expected = np.linalg.pinv(rows - rows.mean(axis=0)) @ target
    np.testing.assert_allclose(VicinalRidge(Dirac(), alpha=0).fit(rows, target).coef_, expected)


def test_a_constant_column_gets_no_slope():
    rng = np.random.default_rng(0)
    rows = np.c_[rng.normal(size=60), np.full(60, 0.1)]
    assert VicinalRidge(alpha=0).fit(rows, rng.normal(size=60)).coef_[1] == 0
