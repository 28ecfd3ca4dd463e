import pickle

import joblib
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn import config_context
from sklearn.compose import make_column_transformer
from sklearn.dummy import DummyClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.metrics import make_scorer, mean_absolute_error
from sklearn.model_selection import GridSearchCV, KFold, TimeSeriesSplit, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier

from vrmlib import FunctionVicinity, Gaussian, Mixup, VicinalClassifier, VicinalRidge, compare

ONE = {"gaussian": [Gaussian(0.5)]}
SMALL = {"vicinities": ONE, "cv": 2, "random_state": 0}
ONE_ALPHA = {"alpha": [1.0]}


def line(n_rows=60):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n_rows, 3))
    return X, X @ [1.0, -1.0, 0.5] + rng.normal(size=n_rows)


def classes(n_rows=60):
    X, y = line(n_rows)
    return X, np.where(y > 0, "yes", "no")


def messy():
    X, y = classes()
    frame = pd.DataFrame(
        {
            "colour": pd.Categorical(["red", "blue", None] * 20),
            "flag": [0, 1] * 30,
            "size": np.where(np.arange(60) % 7 == 0, np.nan, X[:, 0]),
            "word": ["a", "b", 3, None] * 15,
            "count": pd.array([*range(59), None], dtype="Int64"),
        },
        index=np.arange(60)[::-1],
    )
    return frame, pd.Series(y, index=frame.index)


def spy(seen):
    """A scorer that records the model and the rows it is given."""

    def scorer(model, X, y):
        seen.append((model, X))
        return model.score(X, y)

    return scorer


def test_scores_are_those_of_scikit_learn_on_the_same_folds():
    (X, y), cv = line(), KFold(4, shuffle=True, random_state=0)
    scoring = make_scorer(mean_absolute_error, greater_is_better=False)
    result = compare(Ridge(), X, y, vicinities=ONE, param_grid=ONE_ALPHA, cv=cv, scoring=scoring)
    erm = cross_val_score(Ridge(), X, y, cv=cv, scoring=scoring)
    vrm = cross_val_score(VicinalRidge(Gaussian(0.5)), X, y, cv=cv, scoring=scoring)
    np.testing.assert_allclose(result.fold_scores["erm"], erm)
    np.testing.assert_allclose(result.curves["score"], [erm.mean(), vrm.mean()])
    tuned = result.fold_scores["gaussian"]
    assert (np.isclose(tuned, erm) | np.isclose(tuned, vrm)).all()
    assert result.scoring == "neg_mean_absolute_error"


@pytest.mark.parametrize("scoring", ["accuracy", "neg_log_loss"])
def test_scores_by_row_are_scikit_learns(scoring):
    X, y = line()[0], np.arange(60) % 3
    model, cv = LogisticRegression(), KFold(3, shuffle=True, random_state=0)
    result = compare(model, X, y, vicinities=ONE, param_grid={}, cv=cv, scoring=scoring)
    expected = cross_val_score(model, X, y, cv=cv, scoring=scoring)
    np.testing.assert_allclose(result.fold_scores["erm"], expected)


def test_the_baseline_is_tuned_as_a_grid_search_would():
    X, y = line(80)
    grid, outer = {"ridge__alpha": [300, 30, 3, 0.3]}, [(np.arange(40), np.arange(40, 60))]
    outer.append((np.arange(60), np.arange(60, 80)))
    model = make_pipeline(StandardScaler(), Ridge())
    result = compare(model, X, y, vicinities=ONE, param_grid=grid, cv=outer)
    search = GridSearchCV(model, grid, cv=TimeSeriesSplit(3))
    np.testing.assert_allclose(result.fold_scores["erm"], cross_val_score(search, X, y, cv=outer))


def test_a_useless_width_gives_way_to_zero():
    X, y = line()
    result = compare("ridge", X, y, vicinities={"wide": [Gaussian(50)]}, cv=3, random_state=0)
    row = result.table.iloc[1]
    assert (row["gain"], row["width"], row["eta"]) == (0, 0, 0)
    assert row["low"] < 0 < row["high"]
    assert result.recommendation == "erm"
    assert "no detectable difference" in result.summary
    assert result.detectable_gain > 0


def test_a_gain_beyond_all_accuracy_is_not_promised():
    result = compare(LogisticRegression(), *classes(20), **SMALL, param_grid={"C": [1]})
    assert "too few rows or splits" in result.summary


def hidden_by_noise():
    """Forty irrelevant columns, and a vicinity that knows them to be irrelevant."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(80, 41))

    def redraw(rows, rng):
        return np.column_stack([rows[:, 0], rng.normal(size=(len(rows), 40))])

    options = {"vicinities": [FunctionVicinity(redraw)], "random_state": 0, "quick": True}
    return X, X[:, 0] + 0.5 * rng.normal(size=80), options | {"param_grid": {"alpha": [30, 3]}}


def test_a_true_invariance_is_recommended_and_fitted():
    X, y, options = hidden_by_noise()
    result = compare(Ridge(), X, y, **options)
    assert result.recommendation == "function"
    assert result.summary.startswith("Use the function vicinity")
    assert isinstance(result.best_estimator, VicinalRidge)
    assert result.best_estimator.coef_[0] == pytest.approx(1, abs=0.25)


def test_input_noise_lowers_the_score_by_its_closed_form_and_favours_vrm():
    X = np.random.default_rng(0).normal(scale=5, size=(3000, 1))
    result = compare(
        LinearRegression(),
        X,
        X[:, 0],
        vicinities=["gaussian"],
        param_grid={},
        input_noise=1.0,
        cv=5,
        quick=True,
        random_state=0,
    )
    # Noise as large as the signal: slope 1 explains nothing, and the best slope explains half.
    np.testing.assert_allclose(result.table["score"], [0, 0.5], atol=0.08)
    assert (result.recommendation, result.table["width"][1]) == ("gaussian", 1.0)
    # Eta is reported, and does not stand in the way. It is minus the slope squared, a quarter,
    # times the vicinity's variance.
    assert result.table["eta"][1] == pytest.approx(-X.var() / 4, rel=0.05)


def test_x_std_follows_its_rows_through_the_scaler():
    (X, y), cv = line(), KFold(2, shuffle=True, random_state=0)
    X, x_std = X * [1, 10, 100], np.random.default_rng(1).random((60, 3)) * [1, 10, 100]
    model = make_pipeline(StandardScaler(), LinearRegression())
    result = compare(model, X, y, vicinities=ONE, x_std=x_std, cv=cv)
    exact = VicinalRidge(Gaussian(0.5), alpha=0.0)
    expected = cross_val_score(exact, X, y, cv=cv, params={"x_std": x_std})
    assert result.curves["score"][1] == pytest.approx(expected.mean())


@pytest.mark.parametrize("vicinity", [Gaussian(0.5), Gaussian(0.5, relative_to=None), Mixup()])
def test_missing_values_and_categories(vicinity):
    X, y = messy()
    x_std = np.outer(np.ones(60), [0, 0, 0.1, 0, 0]) if isinstance(vicinity, Gaussian) else None
    options = SMALL | {"vicinities": {"v": [vicinity]}, "x_std": x_std}
    result = compare(LogisticRegression(), X, y, param_grid={"max_iter": [1000]}, **options)
    assert result.perturbed == ("size", "count")
    assert not result.notes
    unseen = X.assign(word="new")
    assert set(pickle.loads(pickle.dumps(result)).best_estimator.predict(unseen)) == {"no", "yes"}


def test_categories_reach_the_model_unmoved_and_imputing_stays_in_the_fold():
    (X, y), fitted, seen = messy(), [], []

    class Recorder(DummyClassifier):
        def fit(self, X, y, sample_weight=None):
            fitted.append(X)
            return super().fit(X, y, sample_weight)

    compare(Recorder(), X, y, quick=True, cv=2, random_state=0, scoring=spy(seen))
    # The numeric columns come first: flag, size, count.
    assert all(np.isin(np.delete(rows, [1, 2], axis=1), [0, 1]).all() for rows in fitted)
    assert any(np.any(rows[:, 2] % 0.5) for rows in fitted)
    medians = {model[0].transformers_[0][1].statistics_[1] for model, _ in seen}
    assert len(medians) > 2


def test_a_pipeline_with_its_own_preprocessing_gets_the_raw_table():
    X, y = messy()
    columns = make_column_transformer((SimpleImputer(), ["size"]), (OneHotEncoder(), ["colour"]))
    model = make_pipeline(columns, DecisionTreeClassifier())
    result = compare(model, X, y, **SMALL, param_grid={"decisiontreeclassifier__max_depth": [2]})
    assert result.best_estimator.predict(X).shape == (60,)


def test_codes_that_the_model_encodes_get_no_noise():
    X = pd.DataFrame({"shop": np.arange(60) % 6, "x": line()[0][:, 0]})
    encoder = make_column_transformer((OneHotEncoder(), ["shop"]), remainder="passthrough")
    model, grid = make_pipeline(encoder, LogisticRegression()), {"logisticregression__C": [10]}
    result = compare(model, X, X["shop"] % 2, **SMALL, param_grid=grid, input_noise=1.0)
    assert result.perturbed == ("x",)
    assert result.curves["score"].min() == 1


def test_global_settings_of_scikit_learn_change_nothing():
    options = SMALL | {"param_grid": {"logisticregression__C": [1]}}
    expected = compare("linear", *messy(), **options).curves
    with config_context(transform_output="pandas", enable_metadata_routing=True):
        pd.testing.assert_frame_equal(compare("linear", *messy(), **options).curves, expected)


def test_groups_stay_whole_in_every_fold():
    (X, y), seen = line(), []
    X[:, 0] = groups = np.arange(60) // 5
    compare(Ridge(), X, y, **SMALL, param_grid=ONE_ALPHA, groups=groups, scoring=spy(seen))
    assert all(set(np.unique(rows[:, 0], return_counts=True)[1]) == {5} for _, rows in seen)
    assert len({len(rows) for _, rows in seen}) > 1


@pytest.mark.parametrize("scoring", ["accuracy", "neg_log_loss", "f1_macro"])
def test_a_class_with_two_rows(scoring):
    X, y = classes()
    y[:2] = "odd"
    grid = {"max_depth": [2]}
    options = {"vicinities": ONE, "param_grid": grid, "cv": 3, "random_state": 0}
    result = compare(DecisionTreeClassifier(), X, y, **options, scoring=scoring)
    assert np.isfinite(result.fold_scores).all(axis=None)
    assert result.best_estimator.classes_.tolist() == ["no", "odd", "yes"]


def test_splits_with_no_score_are_left_out_and_noted():
    X, _ = line()
    options = SMALL | {"cv": 5, "param_grid": {"C": [1]}, "scoring": "roc_auc"}
    result = compare(LogisticRegression(), X, np.arange(60) < 2, **options)
    assert "roc_auc was undefined on 3 splits, now left out." in result.notes
    assert np.isfinite(result.table["low"][1])


@pytest.mark.parametrize("name", ["linear", "svm", "tree", "boosting", "knn"])
def test_named_classifiers_learn_without_warnings(name):
    result = compare(name, *classes(), **SMALL, quick=True)
    assert result.task == "classification"
    assert result.curves["score"].min() > 0.55
    assert not result.notes


def test_sparse_rows_get_mixup_alone():
    X, y = line()
    result = compare(Ridge(), sparse.csr_array(X), y, cv=2, param_grid=ONE_ALPHA, quick=True)
    assert result.table["method"].tolist() == ["erm", "mixup"]


def test_an_untuned_baseline_is_noted_and_text_stays_text():
    result = compare(DummyClassifier(), *classes(), vicinities={"<b>": [Mixup()]}, cv=2)
    assert "untuned" in str(result)
    assert "<b>" not in result._repr_html_()


def test_progress_goes_to_standard_error_on_request(capsys):
    compare(Ridge(), *line(), **SMALL, param_grid=ONE_ALPHA)
    assert capsys.readouterr() == ("", "")
    compare(Ridge(), *line(), **SMALL, param_grid=ONE_ALPHA, progress=True)
    assert "Comparing" in capsys.readouterr().err


def random_trees(**options):
    model, grid = DecisionTreeClassifier(splitter="random"), {"max_depth": [2, 4]}
    return compare(model, *classes(), **SMALL, param_grid=grid, **options).curves


def test_workers_give_the_same_result():
    pd.testing.assert_frame_equal(random_trees(n_jobs=2), random_trees())


def test_a_dask_cluster_gives_the_same_result():
    distributed = pytest.importorskip("distributed")
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "protocol": "tcp://"}
    with (
        distributed.LocalCluster(
            n_workers=2, threads_per_worker=1, processes=False, **local
        ) as cluster,
        distributed.Client(cluster),
        joblib.parallel_config(backend="dask"),
    ):
        curves = random_trees(n_jobs=2)
        assert cluster.scheduler.n_tasks > 0
    pd.testing.assert_frame_equal(curves, random_trees())


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"estimator": "cnn"}, "name must be one of"),
        ({"estimator": "ridge", "task": "classification"}, "cannot do classification"),
        ({"estimator": "ridge"}, "finite numbers"),
        ({"estimator": Ridge(), "task": "classification"}, "does regression"),
        ({"estimator": VicinalClassifier(DummyClassifier())}, "plain model"),
        ({"estimator": GridSearchCV(DummyClassifier(), {})}, "plain model"),
        ({"estimator": StandardScaler()}, "neither"),
        ({"estimator": Ridge}, "scikit-learn model"),
        ({"estimator": "svm", "X": np.ones((20_002, 1)), "y": [0, 1] * 10_001}, "at most 20,000"),
        ({"X": np.eye(4), "y": [0, 1, 0, 1]}, "at least 10 rows"),
        ({"X": np.eye(60)}, "nothing to move"),
        ({"X": np.where(np.eye(60, 3), np.inf, line()[0])}, "infinity"),
        ({"X": messy()[0].assign(day=pd.Timestamp("2020"))}, "'day' holds times"),
        ({"y": ["a"] * 60}, "one class"),
        ({"y": ["a", "b", None] * 20}, "missing"),
        ({"scoring": "fitness"}, "one scorer"),
        ({"estimator": "svm", "scoring": "neg_log_loss"}, "needs class probabilities"),
        ({"vicinities": []}, "empty"),
        ({"vicinities": ["cube"]}, "name must be one of"),
        ({"vicinities": [Gaussian(-1)]}, "sigma"),
        ({"vicinities": ["mixup"], "x_std": np.ones((60, 3))}, "must include one"),
        ({"input_noise": -1}, "input_noise"),
        ({"cv": 1}, "cv must be"),
        ({"cv": [(range(40), range(30, 60))] * 2}, "row on both sides"),
        ({"cv": KFold(), "groups": np.arange(60) % 6}, "group on both sides"),
        ({"cv": "time", "y": np.arange(60) > 40}, "sorted by class"),
        ({"groups": [1, 2]}, "one entry"),
        ({"groups": [1, 2] * 30}, "at least 3 groups"),
    ],
)
def test_bad_arguments_name_the_cause(change, message):
    X, y = classes()
    with pytest.raises((TypeError, ValueError), match=message):
        compare(**{"estimator": "linear", "X": X, "y": y} | change)
