import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import discriminant_analysis, ensemble, linear_model, metrics, naive_bayes, svm
from sklearn.base import clone, is_classifier
from sklearn.kernel_ridge import KernelRidge
from sklearn.model_selection import TimeSeriesSplit
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from vrmlib import Gaussian, VicinalClassifier, VicinalLogisticRegression, VicinalRidge
from vrmlib.comparison import MODELS
from vrmlib.comparison._grids import default_grid
from vrmlib.comparison._models import IMPLIED_TASKS, named_model
from vrmlib.comparison._recipe import make_recipe
from vrmlib.comparison._scoring import accuracy, neg_log_loss
from vrmlib.comparison._splits import Splitter, outer_splits
from vrmlib.comparison._tuning import first_best, grid_edges, looser_settings, tune_width

X = np.random.default_rng(0).normal(size=(40, 2)) * [1, 100]
LABELS = np.arange(40) % 3


@settings(max_examples=50)
@given(st.lists(st.integers(1, 9), min_size=2, max_size=5), st.integers(2, 6), st.integers(0, 99))
def test_folds_are_disjoint_and_train_on_every_class(counts, n_folds, seed):
    labels = np.repeat(np.arange(len(counts)), counts)
    rows = np.arange(len(labels))
    splits = Splitter(labels).split(rows, n_folds, np.random.default_rng(seed))
    tested, has_long_tail = [row for _, test in splits for row in test], counts.count(1) > 1
    assert sorted(tested) == [row for row in rows if counts[labels[row]] > 1 or has_long_tail]
    for train, test in splits:
        assert sorted([*train, *test]) == rows.tolist()
        assert has_long_tail or set(labels[train]) == set(labels)


@pytest.mark.parametrize(("cv", "gap"), [("time", 0), (TimeSeriesSplit(2, gap=3), 3)])
def test_inner_folds_keep_time_order_and_the_gap(cv, gap):
    splits, splitter, _ = outer_splits(cv, X, LABELS, Splitter(None), 1, np.random.default_rng(0))
    inner = [each for train, _ in splits for each in splitter.inner(train, seed=0)]
    assert all(train.max() + gap < test.min() for train, test in [*splits, *inner])


def test_in_time_order_a_tested_group_leaves_the_training_rows():
    groups = np.arange(40) // 4
    splits, _, _ = outer_splits("time", X, LABELS, Splitter(None, groups), 1, None)
    assert all(groups[train].max() < groups[test].min() for train, test in splits)


def test_the_search_loosens_the_setting_and_gives_ties_to_zero_width():
    scores = {(0, None): 0.7, (0, "a"): 0.6, (0, "b"): 0.65, (1, "b"): 0.8, (2, "b"): 0.75}
    looser = looser_settings([{"C": C} for C in (1, 2, 3, 4)])
    assert tune_width(lambda *key: scores[key], ["a", "b"], 0, looser) == (1, 1)
    assert tune_width(lambda *key: 0.5, ["a", "b"], 1, looser) == (1, None)
    assert first_best([np.nan, 0.3, 0.1 + 0.2]) == 1
    assert first_best([-3e-20, -2e-20]) == 1


def test_a_full_grid_is_loosened_in_each_parameter_and_a_list_in_order():
    square = [{"gamma": gamma, "C": C} for gamma in (0.1, 1.0) for C in (1, 10)]
    assert looser_settings(square) == [[2, 1], [3], [3], []]
    assert looser_settings(square[:3]) == [[1], [2], []]


@pytest.mark.parametrize(
    ("values", "scores", "edges"),
    [
        ([0.1, 1.0, 10.0], [0.5, 0.6, 0.7], ["C"]),
        ([0.1, 1.0, 10.0], [0.5, 0.7, 0.6], []),
        ([0.1, 1.0, 10.0], [0.5, 0.7, 0.7001], []),
        ([9, 3, 1], [0.5, 0.6, 0.7], []),
        ([2, 3, 5, None], [0.5, 0.6, 0.7, 0.6], []),
    ],
)
def test_an_edge_is_a_clear_best_beyond_which_values_exist(values, scores, edges):
    assert grid_edges([{"model__C": value} for value in values], scores) == edges


def test_own_scorers_agree_with_scikit_learn():
    model = linear_model.LogisticRegression().fit(X, LABELS)
    expected = -metrics.log_loss(LABELS[:2], model.predict_proba(X[:2]), labels=[0, 1, 2])
    assert neg_log_loss(model, X[:2], LABELS[:2]).mean() == pytest.approx(expected)
    assert accuracy(model, X, LABELS).mean() == pytest.approx(model.score(X, LABELS))


NAMED = [
    named_model(name, task, n_rows=40, quick=True)
    for name in MODELS
    for task in ("classification", "regression")
    if IMPLIED_TASKS.get(name, task) == task
]
OTHERS = [
    svm.LinearSVC(),
    svm.SVC(kernel="linear"),
    KernelRidge(kernel="rbf"),
    linear_model.Lasso(),
    linear_model.SGDClassifier(),
    naive_bayes.GaussianNB(),
    discriminant_analysis.LinearDiscriminantAnalysis(),
    ensemble.GradientBoostingRegressor(),
]


@pytest.mark.parametrize("model", NAMED + OTHERS)
def test_usual_models_have_a_valid_grid_inside_a_pipeline(model):
    pipeline = make_pipeline(StandardScaler(), model)
    grid = default_grid(pipeline, X, LABELS if is_classifier(model) else X[:, 0], n_rows=20)
    assert len(grid) >= 3
    assert set(grid[0]) <= set(pipeline.get_params())


def test_the_kernel_grid_follows_the_scale_that_reaches_the_kernel():
    bare = default_grid(svm.SVC(), X, LABELS, n_rows=20)
    scaled = default_grid(make_pipeline(StandardScaler(), svm.SVC()), X, LABELS, n_rows=20)
    assert bare[4]["gamma"] == pytest.approx(1 / X.var(axis=0).sum())
    assert scaled[4]["svc__gamma"] == pytest.approx(1 / 2)


def build(model):
    rows = np.random.default_rng(0).normal(size=(30, 2))
    recipe = make_recipe([clone(model)], None, rows, scale_free=True, n_draws=4)
    return recipe.build(0, Gaussian(), seed=0)


@pytest.mark.parametrize(
    ("model", "kind"),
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
def test_exact_models_are_used_only_where_they_apply(model, kind):
    assert type(build(model)) is kind


def test_settings_that_count_rows_are_scaled_once():
    X, y = np.random.default_rng(0).normal(size=(30, 2)), np.arange(30) % 2
    assert build(KNeighborsClassifier(5)).fit(X, y).estimator_.n_neighbors == 20
    boosting = make_pipeline(ensemble.HistGradientBoostingClassifier(l2_regularization=1.0))
    inner = build(boosting).fit(X, y).estimator_
    assert (inner.min_samples_leaf, inner.l2_regularization) == (80, 4.0)
