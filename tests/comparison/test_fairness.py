"""The scores are those of the models returned, and ERM gets a fair chance."""

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.linear_model import Lasso, LinearRegression, LogisticRegression, Ridge
from sklearn.metrics import f1_score, make_scorer
from sklearn.model_selection import KFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

from vrmlib import Gaussian, compare

SMALL = {"vicinities": {"gaussian": [Gaussian(0.5)]}, "random_state": 0}
FOLDS = KFold(3, shuffle=True, random_state=0)
rng = np.random.default_rng(0)
X = rng.normal(size=(300, 3))
VALUES = X.sum(axis=1) + 0.5 * rng.normal(size=300)
CLASSES = 1 * (VALUES > 0)


def erm_score(result):
    return result.table["score"][0]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("size", [3e5, 1e9])
@pytest.mark.parametrize(
    ("model", "y"),
    [(Ridge(), VALUES), (Lasso(0.01), VALUES), (LogisticRegression(max_iter=1000), CLASSES)],
)
def test_one_large_column_does_not_ruin_tuned_erm(model, y, size):
    rows = np.column_stack([X, size * np.random.default_rng(1).normal(size=300)])
    result = compare(model, rows, y, cv=FOLDS, **SMALL)
    assert erm_score(result) > cross_val_score(model, rows, y, cv=FOLDS).mean() - 0.03
    assert result.recommendation == "erm"


def test_the_model_as_passed_is_tried_and_its_setting_is_named():
    # The stripes are far narrower than any kernel of the default grid.
    rows = np.random.default_rng(0).uniform(size=(300, 1))
    result = compare(SVC(C=10, gamma=2000), rows, np.sin(60 * rows[:, 0]) > 0, cv=FOLDS, **SMALL)
    assert result.settings["erm"] == {"C": 10, "gamma": 2000}
    assert erm_score(result) > 0.85


TIED = np.random.default_rng(0).integers(4, size=(300, 3)).astype(float)
TIMES = 1.7e9 + 2.6e6 * rng.random(300)
HARD_TO_MATCH = {
    "an offset": (LogisticRegression(), np.column_stack([X, TIMES])),
    "a large column": (LogisticRegression(solver="newton-cg"), X * [1, 1, 2e7]),
    "tiny columns": (LogisticRegression(C=1e12), 1e-6 * X),
    "few steps": (LogisticRegression(max_iter=1), X * [1, 1, 30]),
    "plain": (LogisticRegression(), X),
    "equally near rows": (KNeighborsClassifier(4), TIED),
    "neighbours and an offset": (KNeighborsClassifier(), np.column_stack([X, 1e9 * (X[:, 0] > 0)])),
}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(("model", "rows"), HARD_TO_MATCH.values(), ids=HARD_TO_MATCH)
def test_the_score_shown_is_that_of_the_model_returned(model, rows):
    result = compare(model, rows, CLASSES, param_grid={}, cv=FOLDS, independent=True, **SMALL)
    real = cross_val_score(clone(result.estimators["erm"]), rows, CLASSES, cv=FOLDS)
    np.testing.assert_allclose(result.fold_scores["erm"], real)


def test_noise_is_not_recommended_over_a_model_that_has_no_grid():
    rows = np.random.default_rng(0).normal(size=(120, 70))
    y = rows[:, :20].sum(axis=1) + 3 * np.random.default_rng(1).normal(size=120)
    result = compare(LinearRegression(), rows, y, **SMALL)
    assert result.table["low"][1] > 0
    assert (result.recommendation, type(result.best_estimator)) == ("erm", LinearRegression)
    assert "param_grid={}" in result.summary
    assert compare(LinearRegression(), rows, y, param_grid={}, **SMALL).recommendation == "gaussian"
    assert compare(Ridge(), rows, y, **SMALL).recommendation == "erm"


ORIGIN = np.arange(240) // 3
COINS = np.random.default_rng(1).integers(2, size=80)[ORIGIN]


@pytest.mark.parametrize("model", ["knn", "tree"])
def test_copies_stay_on_one_side_as_groups_would(model):
    found, grouped = (compare(model, X[ORIGIN], COINS, groups=g, **SMALL) for g in (None, ORIGIN))
    np.testing.assert_array_equal(found.fold_scores, grouped.fold_scores)
    assert erm_score(found) < 0.65
    assert "160 of the 240 rows repeat" in found.notes[0]
    assert erm_score(compare(model, X[ORIGIN], COINS, independent=True, **SMALL)) > 0.9


@pytest.mark.parametrize("cv", [FOLDS, "time"])
def test_the_users_splits_and_time_order_are_left_as_they_are(cv):
    order, model = np.random.default_rng(0).permutation(240), KNeighborsClassifier(1)
    found, asserted = (
        compare(model, X[ORIGIN[order]], COINS[order], param_grid={}, cv=cv, independent=i, **SMALL)
        for i in (False, True)
    )
    np.testing.assert_array_equal(found.fold_scores["erm"], asserted.fold_scores["erm"])
    assert "on both sides" in found.notes[0]


def test_too_few_distinct_rows_name_the_option():
    with pytest.raises(ValueError, match=r"8 different ones.*independent=True"):
        compare("tree", X[np.arange(240) % 8], np.arange(240) % 2, **SMALL)


def test_a_long_tail_of_classes_counts_against_the_score():
    y = np.where(np.arange(300) % 10, X[:, 0] > 0, 2 + np.arange(300))
    assert 0.8 < erm_score(compare("tree", X, y, task="classification", **SMALL)) <= 0.9


@pytest.mark.parametrize(
    "scoring", ["f1", "balanced_accuracy", "matthews_corrcoef", make_scorer(f1_score), "r2"]
)
def test_methods_that_agree_on_every_row_may_differ_on_the_next(scoring):
    y = VALUES[:60] if scoring == "r2" else CLASSES[:60]
    tiny = {"gaussian": [Gaussian(1e-9)]}
    row = compare("knn", X[:60], y, vicinities=tiny, scoring=scoring, random_state=0).table.iloc[1]
    assert row["gain"] == pytest.approx(0, abs=1e-6)
    assert row["low"] < -0.005 < 0.015 < row["high"]
