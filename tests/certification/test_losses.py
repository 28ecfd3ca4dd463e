import numpy as np
import pytest
from scipy.stats import binom
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.datasets import load_diabetes, load_iris
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import LinearRegression
from sklearn.naive_bayes import GaussianNB

from vrmlib import Dirac, FunctionVicinity, Gaussian, certify
from vrmlib.bounds import betting_bound

X, y = load_diabetes(return_X_y=True)
MIRROR = FunctionVicinity(lambda X, rng: X * rng.choice([-1, 1], size=(len(X), 1)))


class Above(ClassifierMixin, BaseEstimator):
    """Predicts x > 1, and so misses x < -1 when the label is |x| > 1."""

    def fit(self, X, y):
        self.classes_ = np.array([False, True])
        return self

    def predict(self, X):
        return X[:, 0] > 1


@pytest.mark.parametrize(
    ("loss", "power"),
    [("absolute", 1), ("squared", 2), (lambda model, X, y: abs(model.predict(X) - y) ** 3, 3)],
)
def test_regressor_is_certified_for_its_capped_loss(loss, power):
    cap = 100**power
    certificate = certify(LinearRegression(), X, y, loss=loss, loss_range=(0, cap), random_state=0)
    rows = certificate.rows
    model = LinearRegression().fit(np.delete(X, rows, axis=0), np.delete(y, rows))
    losses = np.minimum(abs(model.predict(X[rows]) - y[rows]) ** power, cap)
    assert certificate.empirical_risk == pytest.approx(losses.mean())
    assert certificate.bound == pytest.approx(cap * betting_bound(losses / cap).value)
    stated = float(certificate.statement.split("of at most ")[1].split()[0].replace(",", ""))
    assert certificate.bound <= stated <= 1.001 * certificate.bound
    assert f"clipped to [0, {cap:g}]" in certificate.statement


def test_coverage_for_a_regressor_whose_large_losses_are_rare():
    # The loss is exponential with mean 1. A normal interval is the control.
    rng, misses, risk = np.random.default_rng(0), np.zeros(2), 1 - np.exp(-4)
    model, data = DummyRegressor(strategy="constant", constant=0), np.zeros((16, 1))
    for _ in range(400):
        target = rng.exponential(size=16)
        found = certify(model, data, target, loss="absolute", loss_range=(0, 4), random_state=rng)
        stderr = target[found.rows].clip(0, 4).std(ddof=1) / 8**0.5
        misses += np.array([found.bound, found.empirical_risk + 1.645 * stderr]) < risk
    assert misses[0] <= binom.ppf(0.99, 400, 0.05) < misses[1]


def test_unseen_class_takes_the_cap():
    data, labels = load_iris(return_X_y=True)
    options = {"loss": "log", "loss_range": (0, 5), "random_state": 0}
    before = certify(GaussianNB(), data, labels, **options)
    labels[before.rows[0]] = 7
    after = certify(GaussianNB(), data, labels, **options)
    assert after.empirical_risk == pytest.approx(before.empirical_risk + 5 / 75)


def test_invariance_tightens_the_bound_and_keeps_its_coverage():
    # The control treats each row and its mirror image as independent rows.
    rng, risk, runs = np.random.default_rng(0), 0.25, []
    for _ in range(100):
        data = rng.uniform(-2, 2, size=(400, 1))
        labels = abs(data[:, 0]) > 1
        plain = certify(Above(), data, labels, random_state=0)
        mirrored = certify(Above(), data, labels, invariance=MIRROR, random_state=rng)
        copies = np.repeat(labels[mirrored.rows] / 2, 64)
        runs.append([plain.bound, mirrored.bound, betting_bound(copies).value])
    means, misses = np.mean(runs, axis=0), np.sum(np.array(runs) < risk, axis=0)
    assert means[1] < means[0]
    assert misses[1] <= binom.ppf(0.99, 100, 0.05) < misses[2]
    assert "the FunctionVicinity leaves the distribution unchanged" in mirrored.statement


def test_false_invariance_raises():
    data = np.random.default_rng(0).uniform(-2, 0, size=(400, 1))
    with pytest.raises(ValueError, match="refute the invariance"):
        certify(Above(), data, data[:, 0] < -1, invariance=MIRROR, random_state=0)


def test_vicinity_of_zero_width_gives_the_binomial_bound():
    arguments = GaussianNB(), X, y > 150
    plain = certify(*arguments, random_state=0)
    assert certify(*arguments, invariance=Dirac(), random_state=0).bound == plain.bound


def test_fitted_invariance_is_refitted_without_the_held_out_rows():
    arguments = GaussianNB(), X, y > 150
    fresh, fitted = (
        certify(*arguments, invariance=vicinity, random_state=0).bound
        for vicinity in (Gaussian(0.1), Gaussian(0.1).fit(100 * X))
    )
    assert fresh == fitted


@pytest.mark.parametrize(
    ("changes", "error", "message"),
    [
        ({"loss": "zero_one"}, TypeError, "loss='absolute', loss_range"),
        ({"loss": "l1"}, ValueError, "loss must be one of"),
        ({"loss": "hinge"}, ValueError, "for classifiers"),
        ({"loss": lambda model, X, y: y * np.nan}, ValueError, "NaN at 221 rows"),
        ({"loss_range": None}, ValueError, "unbounded loss"),
        ({"loss_range": 200}, ValueError, "loss_range must be a pair"),
        ({"loss_range": (5, 5)}, ValueError, "loss_range must be a pair"),
        ({"loss_range": (0, np.inf)}, ValueError, "finite"),
        ({"invariance": "mirror"}, TypeError, "FunctionVicinity"),
        ({"invariance": MIRROR, "n_draws": 10**8}, ValueError, "Lower n_draws"),
    ],
)
def test_bad_input_raises(changes, error, message):
    with pytest.raises(error, match=message):
        certify(LinearRegression(), X, y, **{"loss": "absolute", "loss_range": (0, 9), **changes})
