"""Which models `compare` tries, seen through a scorer that records them."""

import numpy as np
import pytest
from sklearn import discriminant_analysis, ensemble, linear_model, naive_bayes, svm
from sklearn.base import is_classifier
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.kernel_ridge import KernelRidge
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

from vrmlib import (
    Gaussian,
    VicinalClassifier,
    VicinalLogisticRegression,
    VicinalRidge,
    compare,
)
from vrmlib.comparison import Trial, resolve_model

X = np.random.default_rng(0).normal(size=(60, 2))
LABELS = np.arange(60) % 3
ONE = {"gaussian": [Gaussian(0.5)]}
HALVES = [(range(30), range(30, 60)), (range(30, 60), range(30))]


def targets_for(model):
    return LABELS if is_classifier(model) else X[:, 0]


def models_tried(model, rows=X, **options):
    """Return the last step of every model that is scored."""
    tried = []

    def record(fitted, X, y):
        last = fitted[-1] if isinstance(fitted, Pipeline) else fitted
        if not isinstance(last, DummyClassifier | DummyRegressor):
            tried.append(last)
        return np.zeros(len(y))

    compare(model, rows, targets_for(model), vicinities=ONE, cv=HALVES, scoring=record, **options)
    return tried


NAMED = [
    resolve_model(name, X, y)[0]
    for name in ("linear", "svm", "tree", "knn")
    for y in (LABELS, X[:, 0])
]
OTHERS = [
    svm.LinearSVC(),
    svm.SVC(kernel="linear"),
    KernelRidge(kernel="rbf"),
    linear_model.Lasso(),
    linear_model.SGDClassifier(),
    naive_bayes.GaussianNB(),
    discriminant_analysis.LinearDiscriminantAnalysis(),
    ensemble.GradientBoostingRegressor(n_estimators=3),
]


@pytest.mark.parametrize("model", NAMED + OTHERS)
def test_usual_models_are_tuned_inside_a_pipeline(model):
    pipeline = make_pipeline(StandardScaler(), model)
    result = compare(pipeline, X, targets_for(model), vicinities=ONE, cv=HALVES, random_state=0)
    assert "untuned" not in result.summary
    assert result.settings["erm"].keys() <= pipeline.get_params().keys()


@pytest.mark.parametrize("name", ["forest", "boosting", "mlp"])
@pytest.mark.parametrize("y", [LABELS, X[:, 0]], ids=["classification", "regression"])
def test_slow_named_models_are_tuned(name, y):
    result = compare(name, X, y, vicinities=ONE, cv=HALVES, quick=True, random_state=0)
    assert "untuned" not in result.summary


def test_kernel_grid_follows_the_scale_that_reaches_the_kernel():
    def gammas(model):
        tried = models_tried(model, rows)
        return sorted({each.gamma for each in tried if getattr(each, "gamma", "scale") != "scale"})

    rows = X * [1, 100]
    factors = np.array([0.1, 1, 5])
    assert gammas(svm.SVC()) == pytest.approx(factors / rows[:30].var(axis=0).sum())
    assert gammas(make_pipeline(StandardScaler(), svm.SVC())) == pytest.approx(factors / 2)


@pytest.mark.parametrize(
    ("model", "vicinal_class"),
    [
        (
            make_pipeline(StandardScaler(), linear_model.LogisticRegression()),
            VicinalLogisticRegression,
        ),
        (linear_model.LinearRegression(), VicinalRidge),
        (linear_model.LogisticRegression(class_weight="balanced"), VicinalClassifier),
        (linear_model.LogisticRegression(l1_ratio=1, solver="saga"), VicinalClassifier),
        (linear_model.LogisticRegression(max_iter=5), VicinalClassifier),
        (linear_model.LogisticRegression(solver="sag"), VicinalClassifier),
    ],
)
def test_exact_models_are_used_only_where_they_apply(model, vicinal_class):
    tried = models_tried(model, param_grid={})
    assert {type(each) for each in tried if hasattr(each, "vicinity")} == {vicinal_class}


def test_settings_that_count_rows_are_scaled_once():
    def wrapped(model):
        return next(m for m in models_tried(model, param_grid={}) if hasattr(m, "vicinity"))

    neighbors = wrapped(KNeighborsClassifier(5))
    assert neighbors.estimator_.n_neighbors == 5 * neighbors.n_draws
    boosting = ensemble.HistGradientBoostingClassifier(max_iter=2, l2_regularization=1.0)
    boosting = wrapped(make_pipeline(boosting))
    assert boosting.estimator_.min_samples_leaf == 20 * boosting.n_draws
    assert boosting.estimator_.l2_regularization == boosting.n_draws


def test_trial_checks_each_model_against_its_task():
    trial = Trial(X, LABELS, *HALVES[0], vicinities=ONE)
    with pytest.raises(ValueError, match="does regression"):
        trial.tuned(linear_model.Ridge())
    with pytest.raises(ValueError, match="plain model"):
        trial.tuned(VicinalClassifier(DecisionTreeClassifier()))
