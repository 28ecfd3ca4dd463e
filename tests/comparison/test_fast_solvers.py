"""The fast solvers of the search, against the models whose place they take."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.datasets import load_breast_cancer, make_classification
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from vrmlib import Gaussian, Mixup, VicinalLogisticRegression, compare
from vrmlib._sklearn import plain_logistic
from vrmlib.comparison._fast_solvers import FastSolver, has_fast_solver

MODELS = [
    plain_logistic(0.3, tol=1e-10, max_iter=10_000),
    SVC(gamma=0.02, C=3),
    DecisionTreeClassifier(max_depth=3, random_state=0),
    KNeighborsClassifier(7),
    plain_logistic(0.3, tol=1e-2),
    plain_logistic(0.3, fit_intercept=False),
]


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize(("n_columns", "n_classes"), [(5, 2), (5, 3), (200, 2), (200, 5)])
def test_fast_solver_predicts_as_scikit_learn_does(model, n_columns, n_classes):
    shape = {"n_informative": 4, "n_redundant": 1, "n_classes": n_classes}
    X, y = make_classification(140, n_columns, **shape, random_state=0)
    X, y, weight = X + 3, np.array(list("edcba"))[y], np.linspace(0.2, 1, 100)
    weights = {} if isinstance(model, KNeighborsClassifier) else {"sample_weight": weight}
    real = clone(model).fit(X[:100], y[:100], **weights)
    solver = FastSolver(X[:100], y[:100], weight)
    assert has_fast_solver(model, 100, n_columns)
    solver.fit(plain_logistic(100.0))  # An earlier fit leaves no trace.
    method = "decision_function" if isinstance(model, SVC) else "predict_proba"
    found, expected = (getattr(each, method)(X[100:]) for each in (solver.fit(model), real))
    np.testing.assert_allclose(found, expected, atol=3e-3)


@pytest.mark.parametrize("model", MODELS[1:])
def test_fast_solvers_give_the_scores_of_the_wrapped_models(model):
    def own_accuracy(model, X, y):  # A user's own scorer is given the real models.
        return 1.0 * (model.predict(X) == y)

    X, y = load_breast_cancer(return_X_y=True)
    arguments = make_pipeline(StandardScaler(), model), X[::4], y[::4]
    vicinities = {"gaussian": [Gaussian(2)], "mixup": [Mixup(1.0)]}
    options = {"vicinities": vicinities, "param_grid": {}, "cv": 2, "random_state": 0}
    fast = compare(*arguments, **options)
    real = compare(*arguments, **options, scoring=own_accuracy)
    pd.testing.assert_frame_equal(fast.fold_scores, real.fold_scores)
    np.testing.assert_allclose(fast.curves["score"], real.curves["score"])


def test_neighbours_among_many_draws_give_the_scores_of_the_wrapped_model():
    arguments = "knn", *load_breast_cancer(return_X_y=True)
    options = {"vicinities": ["gaussian", "mixup"], "cv": 2, "random_state": 0}
    fast = compare(*arguments, **options)
    real = compare(*arguments, **options, scoring=lambda model, X, y: model.predict(X) == y)
    np.testing.assert_allclose(fast.curves["score"], real.curves["score"])


def test_wide_rows_under_isotropic_noise_are_fitted_in_their_own_axes():
    X, y = make_classification(60, 100, n_informative=4, n_classes=3, random_state=0)
    fast = FastSolver(X[:40], y[:40], np.ones(40)).fit_logistic_under_noise(MODELS[0], sigma=0.6)
    exact = VicinalLogisticRegression(Gaussian(0.6, relative_to=None), C=0.3, tol=1e-10)
    exact.fit(X[:40], y[:40])
    np.testing.assert_allclose(fast.predict_proba(X[40:]), exact.predict_proba(X[40:]), atol=1e-3)
