import math
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import ndtr
from scipy.stats import beta, binom
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.datasets import load_breast_cancer, load_diabetes, load_iris
from sklearn.linear_model import Ridge
from sklearn.metrics import balanced_accuracy_score, recall_score
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from vrmlib import Gaussian, PACBayesClassifier, certify, certify_margin, certify_robust, guarantees


class Echo(ClassifierMixin, BaseEstimator):
    """Predicts the first column, so that a test can choose its errors."""

    def fit(self, X, y):
        self.classes_ = np.unique(y)
        return self

    def predict(self, X):
        return np.asarray(X)[:, 0]


def certify_predictions(predicted, y, classes=(0, 1), **options):
    model = Echo().fit(None, classes)
    X = np.column_stack([predicted, np.arange(len(y))])
    return certify(model, X, y, prefit=True, per_class=True, **options)


def clopper_pearson(n_errors, n, delta):
    return 1.0 if n_errors == n else beta.ppf(1 - delta, n_errors + 1, n - n_errors)


def misses(found, truth):
    return any(found.class_bounds[label] < risk for label, risk in enumerate(truth))


@settings(max_examples=50, deadline=None, derandomize=True)
@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 2)), min_size=1, max_size=60))
def test_each_bound_is_clopper_pearson_with_an_equal_share(pairs):
    predicted, y = np.transpose(pairs)
    found = certify_predictions(predicted, y, classes=[0, 1, 2], delta=0.1)
    expected = {
        label: clopper_pearson(np.sum(predicted[y == label] != label), np.sum(y == label), 0.1 / 3)
        for label in range(3)
    }
    assert found.class_bounds == pytest.approx(expected)
    assert found.bound == pytest.approx(np.mean(list(expected.values())))


def test_coverage_with_a_five_per_cent_class():
    rng, truth, n_runs = np.random.default_rng(0), np.array([0.1, 0.5]), 600
    n_misses = n_unshared_misses = 0
    for _ in range(n_runs):
        y = (rng.random(1000) < 0.05).astype(int)
        predicted = y ^ (rng.random(1000) < truth[y])
        n_misses += misses(certify_predictions(predicted, y, delta=0.2), truth)
        # The control gives each class all of delta.
        n_unshared_misses += misses(certify_predictions(predicted, y, delta=0.4), truth)
    assert n_misses <= binom.ppf(0.99, n_runs, 0.2) < n_unshared_misses


def test_coverage_of_a_fitted_copy_when_the_rare_class_may_be_absent():
    rng, n_misses, n_absent = np.random.default_rng(0), 0, 0
    for seed in range(200):
        y = (rng.random(80) < 0.05).astype(int)
        X = rng.normal(size=(80, 1)) + 2.5 * y[:, None]
        with suppress(ValueError):  # The rows to fit on may lack the rare class too.
            found = certify(Threshold(), X, y, per_class=True, random_state=seed)
            n_misses += misses(found, ndtr([-found.model.cut_, found.model.cut_ - 2.5]))
            n_absent += math.isnan(found.class_errors[1])
    assert n_misses <= binom.ppf(0.99, 200, 0.05)
    assert n_absent > 0


class Threshold(Echo):
    def fit(self, X, y):
        self.cut_ = np.quantile(X, 0.9)
        return super().fit(X, y)

    def predict(self, X):
        return (X[:, 0] > self.cut_).astype(int)


def test_coverage_with_groups_that_mix_classes_and_differ_in_size():
    """A group is all right or all wrong, and the large ones, which are mostly right, err less."""
    rng, n_runs = np.random.default_rng(0), 200
    sizes, error_rates = np.array([2, 20]), np.array([0.5, 0.1])
    truth = []
    for share in (0.95, 0.05):
        has_class = 1 - (1 - share) ** sizes
        truth.append(np.average(error_rates, weights=has_class))
    n_misses = n_ungrouped_misses = 0
    for _ in range(n_runs):
        kinds = rng.integers(2, size=150)
        groups = np.arange(150).repeat(sizes[kinds])
        y = (rng.random(len(groups)) < 0.05).astype(int)
        predicted = y ^ (rng.random(150) < error_rates[kinds])[groups]
        n_misses += misses(certify_predictions(predicted, y, groups=groups), truth)
        n_ungrouped_misses += misses(certify_predictions(predicted, y), truth)
    assert n_misses <= binom.ppf(0.99, n_runs, 0.05) < n_ungrouped_misses


def test_a_held_out_group_keeps_all_its_classes_whatever_the_groups_to_fit_on():
    X, y = load_iris(return_X_y=True)
    groups = np.arange(150)
    groups[[50, 100]] = 0
    n_held_out = []
    for seed in range(8):
        found = certify(GaussianNB(), X, y, groups=groups, per_class=True, random_state=seed)
        n_held_out.append(np.isin([0, 50, 100], found.rows).sum())
    assert set(n_held_out) == {0, 3}


def test_absent_and_unknown_classes_get_1_and_are_named():
    y = np.array(["a"] * 30 + ["{new}"], dtype=object)
    found = certify_predictions(np.full(31, "a", dtype=object), y, classes=["a", "absent"])
    expected = {"a": 1 - 0.025 ** (1 / 30), "absent": 1, "{new}": 1}
    assert found.class_bounds == pytest.approx(expected)
    assert found.class_errors == pytest.approx({"a": 0, "absent": np.nan, "{new}": 1}, nan_ok=True)
    assert "3 classes" in found.statement
    assert "11.58% for class 'a', 100.00% for class 'absent'" in found.statement
    assert "100.00% for class '{new}'" in found.statement


X, y = load_breast_cancer(return_X_y=True)
LINEAR = make_pipeline(StandardScaler(), SVC(kernel="linear"))


@pytest.mark.parametrize(
    "make",
    [
        lambda: certify(LINEAR, X, y, random_state=0),
        lambda: certify(LINEAR, X, y, per_class=True, random_state=0),
        lambda: certify(LINEAR, X, y, loss="hinge", loss_range=(0, 2), random_state=0),
        lambda: certify_margin(LINEAR, X, y, random_state=0),
        lambda: certify_robust(LINEAR, X, y, sigma=1e-6, radius=1e-7, n_draws=30, random_state=0),
        lambda: guarantees(LINEAR, X, y, widths=[0.5], random_state=0),
    ],
)
def test_every_certificate_shows_the_error_of_each_class(make):
    found = make()
    recalls = recall_score(y[found.rows], found.model.predict(X[found.rows]), average=None)
    assert found.class_errors == pytest.approx(dict(enumerate(1 - recalls)))
    text = str(found) if hasattr(found, "table") else found.statement
    assert all(f"{error:.1%}" in text for error in 1 - recalls)


def test_a_randomised_classifier_shows_its_expected_errors():
    found = PACBayesClassifier(random_state=0).fit(X, y).certificate_
    chances, labels = found.model.predict_proba(X[found.rows]), y[found.rows]
    expected = {label: 1 - chances[labels == label, label].mean() for label in (0, 1)}
    assert found.class_errors == pytest.approx(expected)
    assert f"{expected[0]:.1%} for class 0" in found.statement


def test_guarantees_gives_all_of_delta_to_one_model():
    found = guarantees(LINEAR, X, y, per_class=True, random_state=0)
    labels, predicted = y[found.rows], found.model.predict(X[found.rows])
    for label, bound in found.class_bounds.items():
        n_errors = np.sum(predicted[labels == label] != label)
        assert bound == pytest.approx(clopper_pearson(n_errors, np.sum(labels == label), 0.025))
    assert 1 - balanced_accuracy_score(labels, predicted) < found.bound < found.baseline == 0.5
    assert found.table.equals(guarantees(LINEAR, X, y, random_state=0).table)


def test_the_held_out_rows_do_not_choose_that_model():
    options = {"widths": [0.3, 1, 3], "per_class": True}
    chosen = set()
    for seed in range(5):
        found = guarantees("tree", X, y, **options, random_state=seed)
        flipped = y.copy()
        flipped[found.rows] ^= 1
        other = guarantees("tree", X, flipped, **options, random_state=seed)
        np.testing.assert_array_equal(found.model.predict(X), other.model.predict(X))
        chosen |= {width for width, model in found.models.items() if model is found.model}
    assert len(chosen) > 1


def test_with_too_few_rows_to_choose_the_model_is_erm():
    found = guarantees("tree", X[::30], y[::30], per_class=True, random_state=0)
    assert found.model is found.models[0]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"loss": "log", "loss_range": (0, 3)}, "error rates"),
        ({"invariance": Gaussian()}, "Leave out invariance"),
        ({"per_class": "yes"}, "per_class"),
    ],
)
def test_options_that_do_not_go_with_it(options, cause):
    with pytest.raises((TypeError, ValueError), match=cause):
        certify(GaussianNB(), X, y, **{"per_class": True} | options)


@pytest.mark.parametrize("function", [certify, guarantees])
def test_a_regressor_has_no_classes(function):
    with pytest.raises((TypeError, ValueError), match="per_class"):
        function(Ridge(), *load_diabetes(return_X_y=True), per_class=True)
