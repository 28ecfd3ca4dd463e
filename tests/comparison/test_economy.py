"""What a slow model is spared, and that the scores shown are still the real model's."""

import numpy as np
import pytest
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import KFold, cross_val_score
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from vrmlib import Gaussian, Mixup, VicinalClassifier, compare

FOLDS = KFold(5, shuffle=True, random_state=0)
WIDTHS = {"noise": [Gaussian(sigma) for sigma in (0.1, 0.2, 0.4, 0.8)]}
ONE_WIDTH = {"noise": [Gaussian(0.3)]}


def slanted(n_rows):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n_rows, 3))
    return X, (X.sum(axis=1) + 0.5 * rng.normal(size=n_rows) > 0).astype(int)


def unwrapped(model):
    return model.estimator if hasattr(model, "vicinity") else model


class Idle(RegressorMixin, BaseEstimator):
    """An unknown model counts as slow. This one notes how many points it was given."""

    def fit(self, X, y, sample_weight=None):
        self.n_points_ = len(y)
        return self

    def predict(self, X):
        return np.zeros(len(X))


def run_idle(score, n_rows=600):
    """Return the result, and each fit's points and width. A row scores ``score(width, rows)``."""
    fits = []

    def scorer(model, X, y):
        width = model.vicinity.get_width() if hasattr(model, "vicinity") else 0
        fits.append((getattr(model, "estimator_", model).n_points_, width))
        return np.full(len(y), score(width, X))

    X, _ = slanted(n_rows)
    options = {"param_grid": {}, "scoring": scorer, "cv": FOLDS, "random_state": 0}
    return compare(Idle(), X, X[:, 0], vicinities=WIDTHS, **options), fits


def test_widths_are_halved_on_fewer_draws_and_the_best_is_tested_on_all():
    result, fits = run_idle(lambda width, _: 1 - abs(width - 0.4))
    # An inner fold trains on 320 rows, and an outer one on 480.
    tuned = [width for n_points, width in fits if n_points == 3 * 320]
    tested = [width for n_points, width in fits if n_points == 8 * 480]
    assert [tuned.count(width) for width in (0.1, 0.2, 0.4, 0.8)] == [5, 10, 15, 5]
    assert [tested.count(width) for width in (0.1, 0.2, 0.4, 0.8)] == [2, 2, 5, 2]
    assert (result.n_curve_splits, result.vicinities["noise"].sigma) == (2, 0.4)
    np.testing.assert_allclose(result.curves["gain"], [0, 0.1, 0.2, 0.4, 0], atol=1e-12)


def test_a_small_sample_tries_every_width_on_every_fold_with_all_its_draws():
    result, fits = run_idle(lambda width, _: 1 - abs(width - 0.4), n_rows=60)
    tuned = [width for n_points, width in fits if n_points == 8 * 32]
    assert [tuned.count(width) for width in (0.1, 0.2, 0.4, 0.8)] == [15] * 4
    assert result.n_curve_splits is None


def test_a_lighter_model_need_win_only_one_fold_but_must_win_it():
    first_row = slanted(600)[0][0]

    def wins_where_the_first_row_is(width, X):
        return 0.0 if not width else 0.1 if (first_row == X).all(axis=1).any() else -1.0

    assert run_idle(wins_where_the_first_row_is)[0].table["width"][1] > 0
    assert run_idle(lambda width, _: 0.5)[0].table["width"][1] == 0


@pytest.mark.parametrize(
    "model",
    [
        RandomForestClassifier(40, random_state=0),
        HistGradientBoostingClassifier(max_iter=40, random_state=0),
        MLPClassifier((4,), solver="lbfgs", max_iter=60, random_state=0),
    ],
    ids=lambda model: type(model).__name__,
)
def test_scores_and_models_are_of_the_full_size(model):
    sizes = ("n_estimators", "max_iter", "max_bins", "learning_rate")
    (X, y), seen = slanted(90), set()

    def size_of(fitted):
        return tuple(getattr(unwrapped(fitted), name, None) for name in sizes)

    def scorer(fitted, X_test, y_test):
        if hasattr(fitted, "n_features_in_") and "Dummy" not in type(fitted).__name__:
            seen.add((len(y_test), size_of(fitted) == size_of(model)))
        return fitted.predict(X_test) == y_test

    result = compare(model, X, y, vicinities=ONE_WIDTH, scoring=scorer, cv=2, random_state=0)
    assert seen == {(15, False), (45, True)}
    assert {size_of(each) for each in result.estimators.values()} == {size_of(model)}
    assert not any("30 iteration" in note for note in result.notes)


def test_a_users_own_grid_is_tuned_on_the_models_that_it_names():
    (X, y), sizes = slanted(60), set()

    def scorer(fitted, X_test, y_test):
        sizes.add(getattr(unwrapped(fitted), "n_estimators", None))
        return fitted.predict(X_test) == y_test

    options = {"param_grid": {"max_depth": [1, 2]}, "scoring": scorer, "cv": 2, "random_state": 0}
    compare(RandomForestClassifier(40), X, y, vicinities=ONE_WIDTH, **options)
    assert sizes == {40, None}  # The constant prediction is scored too.


def test_a_slow_models_curve_is_the_gain_on_the_last_splits():
    X, y = slanted(600)
    shift = {"noise": [Gaussian(1e-9), Gaussian(30.0)]}
    model = SVC(kernel="linear", C=0.01)
    result = compare(model, X, y, vicinities=shift, param_grid={}, cv=FOLDS, random_state=0)
    erm = cross_val_score(model, X, y, cv=FOLDS)
    np.testing.assert_allclose(result.fold_scores["erm"], erm)
    assert result.curves["score"][0] == pytest.approx(erm.mean())
    assert result.curves["gain"][1] == 0
    assert result.curves["gain"][2] < 0


def test_a_fast_model_keeps_its_curves_on_all_splits():
    model = DecisionTreeClassifier(max_depth=2)
    result = compare(model, *slanted(600), vicinities=ONE_WIDTH, param_grid={}, random_state=0)
    assert (result.n_curve_splits, len(result.fold_scores)) == (None, 15)


def test_curves_come_from_earlier_splits_if_the_last_have_no_score():
    X, y = slanted(600)
    y[360:] = 0  # The last two test folds have one class.

    def auc(model, X_test, y_test):
        return roc_auc_score(y_test, model.predict(X_test))

    options = {"param_grid": {}, "scoring": auc, "cv": KFold(5), "random_state": 0}
    result = compare(SVC(kernel="linear"), X, y, vicinities=ONE_WIDTH, **options)
    assert result.n_curve_splits == 2
    assert np.isfinite(result.curves[["gain", "stderr"]]).all(axis=None)


@pytest.mark.parametrize(("n_draws", "has_both_labels"), [(100, True), (101, False)])
def test_a_kernel_machine_gets_one_label_for_each_of_very_many_mixtures(n_draws, has_both_labels):
    model = VicinalClassifier(SVC(), Mixup(0.05), n_draws=n_draws, random_state=0)
    n_points, _ = model.fit(*slanted(100)).estimator_.shape_fit_
    assert (n_points > 100 * n_draws) == has_both_labels
