import math
import pickle
from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import check_grad, minimize_scalar
from scipy.special import ndtr, rel_entr
from sklearn.base import clone
from sklearn.datasets import load_breast_cancer, load_iris
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, KFold, cross_val_predict, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from vrmlib import Gaussian, VicinalClassifier
from vrmlib.certification import PACBayesClassifier, _pac_bayes
from vrmlib.certification._pac_bayes_training import (
    bound_objective,
    fit_posterior,
    gibbs_error,
    unit_rows,
)
from vrmlib.certification._split import holdout_split

X, y = load_breast_cancer(return_X_y=True)
SEEDED = PACBayesClassifier(random_state=0)


@pytest.fixture(scope="module")
def fitted():
    return PACBayesClassifier(random_state=0).fit(X, y)


@parametrize_with_checks([PACBayesClassifier(random_state=0)])
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    ("outer", "inner_of"),
    [
        (make_pipeline(SelectKBest(k=5), SEEDED), lambda fit: fit[-1]),
        (GridSearchCV(SEEDED, {"holdout": [0.5]}), lambda fit: fit.best_estimator_),
        (VicinalClassifier(SEEDED, Gaussian(0.1), random_state=0), lambda fit: fit.estimator_),
    ],
)
def test_no_certificate_inside_another_estimator(outer, inner_of):
    outer = clone(outer)
    assert outer.fit(X, y).score(X, y) > 0.8
    inner = pickle.loads(pickle.dumps(inner_of(outer)))
    for name in ("certificate_", "vote_bound_"):
        with pytest.raises(AttributeError, match=f"a {type(outer).__name__} fitted this"):
            getattr(inner, name)
    assert inner.fit(X, y).certificate_.bound < 0.5


def test_each_fold_of_a_cross_validation_keeps_its_certificate():
    runs = cross_validate(PACBayesClassifier(random_state=0), X, y, cv=2, return_estimator=True)
    assert all(each.certificate_.bound < 0.5 for each in runs["estimator"])


def test_gibbs_error_matches_simulation():
    weights, row = np.array([1.0, 0.0]), np.array([3.0, 4.0])
    error, _ = gibbs_error(weights, unit_rows(row[None, :]), np.ones(1))
    assert error == pytest.approx(0.274253117750)
    noise = np.random.default_rng(0).normal(size=(200_000, 2))
    assert np.mean((weights + noise) @ row < 0) == pytest.approx(error, abs=0.004)
    assert np.mean((row + 5 * noise) @ weights < 0) == pytest.approx(error, abs=0.004)


@pytest.mark.parametrize("slope", [None, 0.7])
def test_objective_gradient_matches_finite_differences(slope):
    rng = np.random.default_rng(0)
    split = holdout_split(X[:100], y[:100], rng.integers(30, size=100), 0.5, rng, independent=False)
    rows = unit_rows(rng.normal(0.5, size=(len(split.bound_rows), 4)))
    objective = bound_objective(rows, split, 5.0, slope, shift=0.5)
    prior = rng.normal(size=4)
    value, gradient = (lambda w, i=i: objective(w, prior)[i] for i in (0, 1))
    assert check_grad(value, gradient, rng.normal(size=4)) < 1e-6


def test_kl_certificate_can_be_recomputed_from_public_attributes():
    model = PACBayesClassifier(0.01, inequality="kl", random_state=0).fit(X, y)
    certificate = model.certificate_
    rows, n = certificate.rows, len(certificate.rows)
    scaled = StandardScaler().fit(np.delete(X, rows, axis=0)).transform(X[rows])
    margins = (2 * y[rows] - 1) * (X[rows] @ model.coef_[0] + model.intercept_)
    q = ndtr(-margins / np.sqrt(1 + np.sum(scaled**2, axis=1))).mean()
    assert certificate.empirical_risk == pytest.approx(q)
    spent = rel_entr(q, certificate.bound) + rel_entr(1 - q, 1 - certificate.bound)
    assert n * spent == pytest.approx(model.divergence_ + math.log(2 * 8 * n**0.5 / 0.01))


def test_default_bound_matches_catoni(fitted):
    def catoni(slope, q, divergence=0.0):
        budget = (divergence + math.log(8 / 0.05)) / 285
        return (1 - math.exp(-slope * q - budget)) / (1 - math.exp(-slope))

    rows = holdout_split(X, y, None, 0.5, np.random.default_rng(0), independent=False).fit_rows
    scaled = StandardScaler().fit_transform(X[rows])
    n_errors = np.sum(
        cross_val_predict(LogisticRegression(), scaled, y[rows], cv=KFold()) != y[rows]
    )
    slope = minimize_scalar(catoni, bounds=(0.01, 10), args=((n_errors + 1) / 286,)).x
    expected = catoni(slope, fitted.certificate_.empirical_risk, fitted.divergence_)
    assert fitted.certificate_.bound == pytest.approx(expected, rel=1e-5)


def test_empirical_risk_matches_gibbs_classifier(fitted):
    certificate = fitted.certificate_
    rows, gibbs = certificate.rows, certificate.model
    chances = gibbs.predict_proba(X[rows])
    assert 1 - chances[np.arange(len(rows)), y[rows]].mean() == pytest.approx(
        certificate.empirical_risk
    )
    accuracy = gibbs.score(np.tile(X[rows], (200, 1)), np.tile(y[rows], 200))
    assert 1 - accuracy == pytest.approx(certificate.empirical_risk, abs=0.002)
    assert "randomised (Gibbs)" in certificate.statement
    np.testing.assert_array_equal(chances.argmax(axis=1), fitted.predict(X[rows]))
    assert fitted.vote_bound_ == 2 * certificate.bound


def test_gibbs_classifier_redraws_on_each_predict(fitted):
    gibbs = fitted.certificate_.model
    doubtful = X[[np.abs(gibbs.predict_proba(X)[:, 1] - 0.5).argmin()]]
    assert {gibbs.predict(doubtful)[0] for _ in range(60)} == {0, 1}


def test_priors_and_slope_ignore_held_out_rows(fitted, monkeypatch):
    calls = []

    def spy_on_objective(rows, split, cost, slope):
        calls.append([cost, slope])
        return bound_objective(rows, split, cost, slope)

    def spy_on_search(objective, priors):
        calls[-1].append(priors)
        return fit_posterior(objective, priors)

    monkeypatch.setattr(_pac_bayes, "bound_objective", spy_on_objective)
    monkeypatch.setattr(_pac_bayes, "fit_posterior", spy_on_search)
    rows = fitted.certificate_.rows
    other_X, other_y = X.copy(), y.copy()
    other_X[rows], other_y[rows] = 7 * X[rows] + 1, 1 - y[rows]
    models = [
        PACBayesClassifier(random_state=0).fit(*data) for data in [(X, y), (other_X, other_y)]
    ]
    np.testing.assert_equal(*calls)
    np.testing.assert_array_equal(*(model._features(X) for model in models))
    np.testing.assert_array_equal(*(model.certificate_.rows for model in models))


def test_bound_includes_full_divergence(fitted, monkeypatch):
    def pull_towards(offset, weights, prior):
        miss = weights - prior - offset
        return miss @ miss / 2, miss

    def move_far(objective, priors):
        return fit_posterior(partial(pull_towards, 2), priors[-1:])

    monkeypatch.setattr(_pac_bayes, "fit_posterior", move_far)
    model = PACBayesClassifier(random_state=0).fit(X, y)
    assert model.divergence_ == pytest.approx(31 * 2**2 / 2)
    assert model.certificate_.bound > 1 - math.exp(-62 / 285)


def test_class_seen_only_by_the_bound_is_never_predicted(fitted):
    labels = np.full(len(y), "common")
    labels[fitted.certificate_.rows[:20]] = "rare"
    model = PACBayesClassifier(random_state=0).fit(X, labels)
    assert set(model.predict(X)) == set(model.certificate_.model.predict(X)) == {"common"}
    assert model.certificate_.empirical_risk == 20 / 285 < model.vote_bound_


def test_units_and_constant_columns_do_not_matter(fitted):
    units = np.logspace(-200, 200, X.shape[1])
    changed = np.column_stack([X * units, np.full(len(X), 0.1)])
    model = PACBayesClassifier(random_state=0).fit(changed, y)
    assert model.certificate_.bound == pytest.approx(fitted.certificate_.bound, rel=1e-4)


@pytest.mark.parametrize("inequality", ["catoni", "kl"])
def test_constant_features_give_bound_above_half(inequality):
    model = PACBayesClassifier(inequality=inequality, random_state=0)
    assert model.fit(np.ones((10, 2)), np.arange(10) % 2).certificate_.bound > 0.5


def test_certificate_survives_a_refit_and_pickling():
    frame = pd.DataFrame(X[:, :3], columns=list("abc"))
    model = PACBayesClassifier(random_state=0).fit(frame, y)
    certificate = model.certificate_
    before = certificate.model.predict_proba(frame)
    model.fit(X, 1 - y)
    restored = pickle.loads(pickle.dumps(certificate))
    np.testing.assert_array_equal(restored.model.predict_proba(frame), before)
    with pytest.raises(ValueError, match="feature names"):
        certificate.model.predict(frame[list("cba")])


@pytest.mark.parametrize(
    ("options", "data", "message"),
    [
        ({"delta": 0}, (X, y), "delta"),
        ({"delta": 1}, (X, y), "delta"),
        ({"inequality": "other"}, (X, y), "inequality"),
        ({"holdout": 0}, (X, y), "holdout"),
        ({}, (X[15:24], y[15:24]), "Too few rows"),
        ({}, (X, 0 * y), "one class"),
        ({}, (X, [None, *["a", "b"] * 284]), "missing"),
        ({}, (X, pd.Series([None, *["a", "b"] * 284], dtype="string")), "missing"),
        ({}, load_iris(return_X_y=True), "Use certify"),
    ],
)
def test_bad_input_raises(options, data, message):
    with pytest.raises(ValueError, match=message):
        PACBayesClassifier(**options).fit(*data)
