import re

import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.datasets import load_breast_cancer, load_iris
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.feature_selection import SelectKBest
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import SVC

from vrmlib import VicinalLogisticRegression, certify

X, y = load_breast_cancer(return_X_y=True)


class Spy(ClassifierMixin, BaseEstimator):
    def fit(self, X, y, **params):
        self.rows_, self.params_ = X[:, 0], params
        return self

    def predict(self, X):
        return np.zeros(len(X))


def test_bound_matches_clopper_pearson():
    certificate = certify(GaussianNB(), X, y, delta=0.01, random_state=0)
    rows = certificate.rows
    n_errors = int(np.sum(certificate.model.predict(X[rows]) != y[rows]))
    interval = stats.binomtest(n_errors, len(rows), alternative="less").proportion_ci(0.99)
    assert certificate.bound == pytest.approx(interval.high)
    assert type(certificate.bound) is float
    assert certificate.empirical_risk == n_errors / len(rows)
    assert f"{n_errors} of 285 held-out rows" in certificate.statement
    assert "at least 0.99, this GaussianNB" in certificate.statement


def test_fit_gets_only_training_rows_and_their_params():
    ids = np.arange(100)
    params = {"x_std": pd.DataFrame({"a": 2 * ids}), "weight": list(ids), "note": "text"}
    params["eval_set"] = [(X[:5], y[:5])]
    certificate = certify(Spy(), ids[:, None], ids % 2, holdout=0.3, params=params, random_state=1)
    model = certificate.model
    assert len(certificate.rows) == 30
    assert sorted([*model.rows_, *certificate.rows]) == list(ids)
    assert list(model.params_["x_std"]["a"]) == list(2 * model.rows_)
    assert model.params_["weight"] == list(model.rows_)
    assert model.params_["note"] == "text"
    assert model.params_["eval_set"] is params["eval_set"]


def test_measurement_errors_reach_a_vicinal_estimator():
    data = X[:, :2]
    x_std = np.random.default_rng(0).uniform(0, 2, size=data.shape)
    model = VicinalLogisticRegression()
    certificate = certify(model, data, y, params={"x_std": x_std}, random_state=0)
    rows = np.setdiff1d(np.arange(len(y)), certificate.rows)
    expected = model.fit(data[rows], y[rows], x_std=x_std[rows]).coef_
    np.testing.assert_allclose(certificate.model.coef_, expected, rtol=1e-3)


def test_split_does_not_depend_on_labels():
    rows = [certify(GaussianNB(), X, labels, random_state=3).rows for labels in (y, y[::-1])]
    np.testing.assert_array_equal(*rows)


def test_unseen_class_counts_as_error():
    ids = np.arange(40)
    labels = np.where(ids % 2, "odd", "even")
    data = (ids % 2)[:, None]
    labels[certify(SVC(), data, labels, random_state=0).rows[0]] = "new"
    certificate = certify(SVC(), data, labels, random_state=0)
    assert list(certificate.model.classes_) == ["even", "odd"]
    assert certificate.empirical_risk == 1 / 20


def test_bound_is_high_on_random_labels():
    rng = np.random.default_rng(0)
    labels = rng.permutation(np.arange(len(X)) % 2)
    assert certify(KNeighborsClassifier(1), X, labels, random_state=0).bound > 0.45


def test_random_state_seeds_a_clone():
    forest = make_pipeline(RandomForestClassifier(3))
    first, second = (certify(forest, X, y, random_state=5).model for _ in range(2))
    np.testing.assert_array_equal(first.predict_proba(X), second.predict_proba(X))
    assert forest[0].random_state is None
    assert not hasattr(forest[0], "classes_")


def test_takes_frames_sparse_matrices_and_text():
    iris = load_iris(as_frame=True)
    frame, names = iris.data[::-1], iris.target.map(dict(enumerate("abc")))[::-1]
    expected = certify(MultinomialNB(), frame.to_numpy(), names.to_numpy(), random_state=0).bound
    for data in (frame, sparse.coo_array(frame.to_numpy()), frame.to_numpy().tolist()):
        assert certify(MultinomialNB(), data, names, random_state=0).bound == expected
    reader = make_pipeline(CountVectorizer(), MultinomialNB())
    assert certify(reader, ["good", "bad"] * 20, [1, 0] * 20, random_state=0).empirical_risk == 0


def test_takes_rows_of_different_lengths():
    lengths = FunctionTransformer(lambda rows: [[len(row)] for row in rows])
    rows, labels = [[i] * (1 + i % 2) for i in range(40)], np.arange(40) % 2
    model = make_pipeline(lengths, KNeighborsClassifier(1))
    assert certify(model, rows, labels, random_state=0).empirical_risk == 0


@pytest.mark.parametrize("seed", range(6))
def test_statement_rounds_the_bound_up(seed):
    certificate = certify(GaussianNB(), X[: 500 + seed], y[: 500 + seed], random_state=seed)
    percent = float(re.search(r"at most ([\d.]+)%", certificate.statement)[1])
    assert 0 <= percent - 100 * certificate.bound < 0.01


@pytest.mark.parametrize(("delta", "confidence"), [(1e-9, "0.999999999"), (1e-40, "1 - 1e-40")])
def test_statement_never_rounds_the_confidence_to_one(delta, confidence):
    assert f"at least {confidence}," in certify(GaussianNB(), X, y, delta=delta).statement


@pytest.mark.parametrize(
    "model",
    [
        FrozenEstimator(GaussianNB().fit(X, y)),
        make_pipeline(FrozenEstimator(SelectKBest(k=3).fit(X, y)), GaussianNB()),
    ],
)
def test_frozen_model_or_step_raises(model):
    with pytest.raises(ValueError, match=r"frozen.*prefit=True"):
        certify(model, X, y)


def test_prefit_model_gets_the_binomial_bound_of_all_rows():
    model, new = GaussianNB().fit(X[::2], y[::2]), (X[1::2], y[1::2])
    n_errors = np.sum(model.predict(new[0]) != new[1])
    for given in (model, FrozenEstimator(model)):
        found = certify(given, *new, prefit=True)
        assert found.bound == pytest.approx(stats.beta.isf(0.05, n_errors + 1, 284 - n_errors))
        assert (found.model, len(found.rows)) == (given, 284)
        assert "never saw these rows" in found.statement


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"prefit": True}, "needs a fitted model"),
        ({"prefit": "no"}, "True or False"),
        ({"independent": "no"}, "True or False"),
    ],
)
def test_bad_prefit_or_independent_raises(options, message):
    with pytest.raises(ValueError, match=message):
        certify(GaussianNB(), X, y, **options)


def test_class_that_xgboost_never_saw_counts_as_an_error():
    xgboost = pytest.importorskip("xgboost")
    labels = np.repeat([0, 1, 2], [29, 2, 29])
    rows = np.random.default_rng(0).normal(size=(60, 2)) + 2 * labels[:, None]
    model = xgboost.XGBClassifier(n_estimators=3, n_jobs=1).fit(rows, labels)
    found = [certify(model, rows, labels, random_state=seed) for seed in range(12)]
    unseen = [each for each in found if 1 not in each.model.classes_]
    assert unseen
    for each in unseen:
        assert set(each.model.predict(rows)) == {0, 2}
        assert 2 / 30 <= each.empirical_risk < 0.3


@pytest.mark.parametrize(
    ("changes", "error", "message"),
    [
        ({"delta": 0}, ValueError, "delta"),
        ({"delta": 1.5}, ValueError, "delta"),
        ({"delta": float("nan")}, ValueError, "delta"),
        ({"params": [1]}, TypeError, "params must be a dict"),
        ({"holdout": 1}, ValueError, "holdout"),
        ({"holdout": 0.001}, ValueError, "Too few rows"),
        ({"X": X[:9], "y": y[:9]}, ValueError, "Too few rows"),
        ({"y": y[:-1]}, ValueError, "inconsistent"),
        ({"y": 0 * y}, ValueError, "one class"),
        ({"y": X[:, 0]}, ValueError, "continuous"),
        ({"y": np.where(y, np.nan, 0)}, ValueError, "missing"),
        ({"y": [None, *["a", "b"] * 284]}, ValueError, "missing"),
        ({"estimator": LinearRegression()}, TypeError, "classifier"),
        ({"estimator": LogisticRegression}, TypeError, "classifier"),
        ({"estimator": "svm"}, TypeError, "classifier"),
        ({"estimator": SVC(kernel="precomputed")}, ValueError, "precomputed"),
    ],
)
def test_bad_input_raises(changes, error, message):
    with pytest.raises(error, match=message):
        certify(**{"estimator": GaussianNB(), "X": X, "y": y, **changes})
