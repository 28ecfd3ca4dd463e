import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from scipy import integrate, special
from sklearn.datasets import make_classification
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from vrmlib import Dirac, Gaussian, Mixup, UniformBall, VicinalLogisticRegression
from vrmlib._sklearn import plain_logistic
from vrmlib.estimators._logistic_integral import mean_logistic_loss
from vrmlib.estimators._softmax_integral import mean_log_partition

WIDTHS = [0.0, 0.1, 0.25, 0.5, 1.0, 2.0, 2.001, 5.0, 30.0, 1000.0]


def data(n_classes):
    return make_classification(
        30, 3, n_informative=3, n_redundant=0, n_classes=n_classes, random_state=0
    )


def by_quadrature(margin, std):
    def integrand(z):
        t = margin + std * z
        parts = [np.logaddexp(0, -t), -special.expit(-t), special.expit(t) * special.expit(-t)]
        return np.array(parts) * np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi)

    bends = np.clip((np.array([-30, -3, 0, 3, 30]) - margin) / max(std, 1e-9), -9, 9)
    return integrate.quad_vec(integrand, -10, 10, points=bends, epsabs=1e-13, epsrel=1e-14)[0]


@pytest.mark.parametrize("std", WIDTHS)
@pytest.mark.parametrize("shared", [False, True])
def test_integral_is_accurate_at_every_width(std, shared):
    margins = np.linspace(-4, 4.1, 3000) * max(1, std)
    found = mean_logistic_loss(margins, np.full(1 if shared else len(margins), std))
    for index in (0, 800, 1333, 1481, 1600, 2000, 2999):
        error = np.abs(found[:, index] - by_quadrature(margins[index], std))
        assert np.all(error < [1e-10, 1e-8, 1e-7])


@given(margin=st.floats(-60, 60), std=st.floats(0, 50))
@example(margin=0.0, std=2.0)
def test_integral_at_any_margin(margin, std):
    found = mean_logistic_loss(np.array([margin]), np.array([std]))[0, 0]
    assert found == pytest.approx(by_quadrature(margin, std)[0], abs=1e-10)


@pytest.mark.parametrize("std", [0.3, 1.0, 4.0, 200.0])
def test_softmax_rule_agrees_with_the_binary_integral(std):
    scores = np.array([[0.5, -0.5]])
    total = mean_log_partition(scores, std**2 / 2 * np.eye(2)[None], np.ones(1), 512)[0]
    assert total - 0.5 == pytest.approx(by_quadrature(1.0, std)[0], rel=0.005)


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize("vicinity", [Dirac(), Gaussian(1e-7)])
def test_zero_width_is_logistic_regression(n_classes, vicinity):
    X, y = data(n_classes)
    weight = np.linspace(0.2, 2, len(y))
    ours = VicinalLogisticRegression(vicinity, C=0.5, tol=1e-9).fit(X, y, weight)
    theirs = plain_logistic(0.5, tol=1e-9).fit(X, y, weight)
    np.testing.assert_allclose(ours.coef_, theirs.coef_, atol=1e-5)
    np.testing.assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=1e-5)


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize(
    ("vicinity", "has_errors"),
    [
        *((Gaussian(0.6, scale), False) for scale in ("std", "covariance", "neighbors", "norm")),
        (Gaussian(0.6, "covariance", columns=[0, 1]), True),
        (UniformBall(1.5), False),
        (Mixup(1.0), False),
    ],
)
def test_matches_a_fit_on_many_draws(n_classes, vicinity, has_errors):
    X, y = data(n_classes)
    errors = np.random.default_rng(0).uniform(0, 1.5, X.shape) if has_errors else None
    ours = VicinalLogisticRegression(vicinity, tol=1e-7, n_draws=1024, random_state=1)
    draws = vicinity.fit(X, y).sample(X, y, 2048, 0, x_std=errors, sobol=True)
    sampled = LogisticRegression(tol=1e-7).fit(draws.X, draws.y, draws.weight)
    np.testing.assert_allclose(ours.fit(X, y, x_std=errors).coef_, sampled.coef_, atol=0.005)


def test_units_do_not_slow_the_solver():
    X, y = data(2)
    plain = VicinalLogisticRegression(Gaussian(0.5), C=np.inf).fit(X, y)
    rows = X * [1e-4, 1, 1e5] + 1e3
    rescaled = VicinalLogisticRegression(Gaussian(0.5), C=np.inf, max_iter=30).fit(rows, y)
    np.testing.assert_allclose(rescaled.predict_proba(rows), plain.predict_proba(X), atol=1e-4)


def test_stopping_early_warns():
    with pytest.warns(ConvergenceWarning, match="Raise max_iter"):
        VicinalLogisticRegression(max_iter=1).fit(*data(2))
