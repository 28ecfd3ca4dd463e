"""The search on one split, and the stand-ins that make it fast."""

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.datasets import load_breast_cancer, make_classification
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from vrmlib import Gaussian, VicinalClassifier, vicinal_risk
from vrmlib._sklearn import plain_logistic
from vrmlib.comparison import Trial
from vrmlib.comparison._fold import Fold, Noise
from vrmlib.comparison._planning import check_data
from vrmlib.comparison._recipe import Recipe
from vrmlib.comparison._scoring import accuracy
from vrmlib.comparison._stand_ins import Points, has_stand_in

MODELS = [
    plain_logistic(0.3, tol=1e-10, max_iter=10_000),
    SVC(gamma=0.02, C=3),
    DecisionTreeClassifier(max_depth=3, random_state=0),
    KNeighborsClassifier(7),
]


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize(("n_columns", "n_classes"), [(5, 2), (5, 3), (200, 2), (200, 5)])
def test_a_stand_in_predicts_as_scikit_learn_does(model, n_columns, n_classes):
    shape = {"n_informative": 4, "n_redundant": 1, "n_classes": n_classes}
    X, y = make_classification(140, n_columns, **shape, random_state=0)
    X, y, weight = X + 3, np.array(list("edcba"))[y], np.linspace(0.2, 1, 100)
    weights = {} if isinstance(model, KNeighborsClassifier) else {"sample_weight": weight}
    real, points = clone(model).fit(X[:100], y[:100], **weights), Points(X[:100], y[:100], weight)
    assert has_stand_in(model, 100, n_columns, 40)
    points.fit(plain_logistic(100.0))  # An earlier fit leaves no trace.
    method = "decision_function" if isinstance(model, SVC) else "predict_proba"
    found, expected = (getattr(each, method)(X[100:]) for each in (points.fit(model), real))
    np.testing.assert_allclose(found, expected, atol=3e-3)


@pytest.mark.parametrize("model", MODELS[1:3])
def test_a_fold_fits_and_blurs_as_the_library_does(model):
    X, y = load_breast_cancer(return_X_y=True)
    X, train, test = StandardScaler().fit_transform(X), np.arange(0, 569, 8), np.arange(1, 569, 2)
    fold, vicinity = Fold(check_data(X, y, "classification", None), [], train, test, 0), Gaussian(2)
    found = fold.model(Recipe([], [model], 4), 0, vicinity)
    wrapped = VicinalClassifier(model, vicinity, n_draws=4, random_state=0).fit(X[train], y[train])
    np.testing.assert_array_equal(found.predict(X[test]), wrapped.predict(X[test]))
    smoothed = vicinal_risk(wrapped, X[test], y[test], wrapped.vicinity_, random_state=0).value
    eta = 1 - wrapped.score(X[test], y[test]) - smoothed
    assert fold.eta(found, vicinity, accuracy, Noise()) == pytest.approx(eta, abs=0.04)


def test_wide_rows_under_even_noise_are_fitted_in_their_own_axes():
    X, y = make_classification(60, 100, n_informative=4, n_classes=3, random_state=0)
    data, front = check_data(X, y, "classification", None), [("scale", StandardScaler())]
    fold = Fold(data, front, np.arange(40), np.arange(40, 60), 0, only_tunes=True)
    recipe = Recipe([], MODELS[:1], 4)
    fast, exact = (make(recipe, 0, Gaussian(0.6)) for make in (fold.model, fold.fit))
    assert type(fast) is not type(exact)
    rows = fold.test_rows(Noise())[1]
    np.testing.assert_allclose(fast.predict_proba(rows), exact.predict_proba(rows), atol=1e-3)


def test_a_trial_scores_erm_as_scikit_learn_does_and_its_two_tables_agree():
    X, y = load_breast_cancer(return_X_y=True)
    model = make_pipeline(StandardScaler(), DecisionTreeClassifier(random_state=0))
    grid, train, test = (
        {"decisiontreeclassifier__max_depth": [4]},
        range(0, 569, 4),
        range(1, 569, 4),
    )
    trial = Trial(X, y, train, test, quick=True, random_state=0)
    tuned, fixed = trial.tuned(model, grid), trial.fixed(model, grid)
    model.set_params(decisiontreeclassifier__max_depth=4).fit(X[train], y[train])
    assert tuned["score"]["erm"] == pytest.approx(model.score(X[test], y[test]))
    for name, rows in fixed.groupby("method"):
        best = rows.loc[rows["validated_gain"].round(9).idxmax()]
        gain = best["test_gain"] if best["validated_gain"] > 1e-9 else 0
        assert tuned["score"][name] - tuned["score"]["erm"] == pytest.approx(gain)


def test_a_trial_refuses_overlap_and_missing_values():
    X, y = load_breast_cancer(return_X_y=True)
    with pytest.raises(ValueError, match="both sides"):
        Trial(X, y, range(100), range(99, 200))
    with pytest.raises(ValueError, match="none missing"):
        Trial(np.where(X > 2000, np.nan, X), y, range(100), range(100, 200))
