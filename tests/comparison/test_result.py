"""What a result tells the user, in any units, for any labels and for structured rows."""

import dataclasses

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.datasets import load_diabetes, load_digits
from sklearn.linear_model import Lasso, LogisticRegression, Ridge
from sklearn.metrics import f1_score, make_scorer, recall_score
from sklearn.model_selection import KFold, cross_val_score
from sklearn.svm import SVR

from vrmlib import FunctionVicinity, Gaussian, VicinalLogisticRegression, Vicinity, compare
from vrmlib.comparison import resolve_model
from vrmlib.report import html_report

SMALL = {"vicinities": {"gaussian": [Gaussian(0.5)]}, "cv": 2, "random_state": 0}


def rare_class(n_rows=120, cut=1.0):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n_rows, 3))
    return X, 1 * (X[:, 0] + 0.7 * rng.normal(size=n_rows) > cut)


@pytest.mark.parametrize("model", ["ridge", "tree", Ridge(), Lasso(), SVR()])
def test_the_units_of_x_and_y_change_nothing(model):
    X, y = (each[:80] for each in load_diabetes(return_X_y=True))
    usual, odd = (
        compare(model, X * a, y * b, **SMALL, scoring="neg_mean_squared_error")
        for a, b in ((10, 1), (1e-8, 1e-9 if isinstance(model, str) else 1e-2))
    )
    scale = 1e-18 if isinstance(model, str) else 1e-4
    np.testing.assert_allclose(odd.table["score"] / scale, usual.table["score"], rtol=0.01)


def test_on_noise_in_large_units_nothing_beats_a_constant():
    rng = np.random.default_rng(2)
    result = compare(Ridge(), 1000 * rng.normal(size=(100, 60)), rng.normal(size=100), **SMALL)
    assert result.table["score"][0] == pytest.approx(result.constant_score, abs=0.1)
    assert "constant" in result.summary


def test_the_headline_names_an_edge_an_untuned_model_and_the_noise():
    X, y = load_diabetes(return_X_y=True)
    short = compare(Ridge(), X, y, **SMALL, param_grid={"alpha": [10.0, 3.0, 1.0]})
    assert "edge of its grid for alpha" in short.summary
    assert short.settings["erm"] == {"alpha": 1.0}
    single = compare(Ridge(), X, y, **SMALL, param_grid={"alpha": [1.0]}, input_noise=0.3)
    assert "untuned" in single.summary
    assert "noise of 0.3 SD" in single.summary
    assert not compare("ridge", X, y, **SMALL).caveats


def test_no_gain_is_spoken_of_that_the_score_has_no_room_for():
    X, y = rare_class(60, cut=0)
    X[:, 1] += 2.5 * y
    result = compare("linear", X, y, **SMALL)
    room = 1 - result.table["score"][0]
    assert 0 < room < 0.1
    assert max(result.detectable_gain, result.table["high"].max()) <= room
    assert "short of a perfect score" in result.summary


def test_an_undecided_result_leans_and_hands_over_every_model():
    X, y = load_diabetes(return_X_y=True)
    result = compare("tree", X[:100], y[:100], cv=3, quick=True, random_state=0)
    scores = result.table.set_index("method")["score"]
    assert (result.recommendation, result.best_guess) == ("erm", scores.idxmax())
    assert all(words in result.summary for words in ("leans", "ruled out", "rows would"))
    assert result.rows_to_settle > 100
    assert list(result.estimators) == list(scores.index)
    assert all(model.predict(X).shape == y.shape for model in result.estimators.values())
    assert result.best_estimator.max_depth == result.settings["erm"]["max_depth"]


@pytest.mark.parametrize(("stderrs", "is_advised"), [(0.1, False), (0.99, False), (1.01, True)])
def test_the_leader_is_advised_only_above_one_standard_error(stderrs, is_advised):
    result = compare("linear", *rare_class(cut=0), **SMALL)
    gain = stderrs * result.lead_stderr
    table = result.table.copy()
    table.loc[1, ["score", "gain", "low"]] = table["score"][0] + gain, gain, -gain
    result = dataclasses.replace(result, table=table[:2], recommendation="erm")
    assert result.best_guess == table["method"][1]
    assert result.best_bet == (result.best_guess if is_advised else "erm")
    assert ("take it" in result.summary) == is_advised
    assert ("take the leader" in html_report(result)) == is_advised


def test_the_standard_error_is_that_of_the_leaders_interval():
    X, y = load_diabetes(return_X_y=True)
    result = compare("tree", X, y, vicinities=["gaussian"], cv=3, quick=True, random_state=0)
    margin = result.table["gain"][1] - result.table["low"][1]
    assert margin / result.lead_stderr == pytest.approx(1.645, abs=0.02)


@pytest.mark.parametrize(
    "scoring", ["f1", "average_precision", "neg_brier_score", make_scorer(f1_score)]
)
def test_the_rarer_word_is_scored_as_1_is(scoring):
    (X, y), cv = rare_class(), KFold(2)
    options = SMALL | {"cv": cv, "scoring": scoring, "param_grid": {"max_iter": [100]}}
    result = compare(LogisticRegression(), X, np.where(y, "ill", "well"), **options)
    expected = cross_val_score(LogisticRegression(), X, y, cv=cv, scoring=scoring)
    np.testing.assert_allclose(result.fold_scores["erm"], expected, atol=1e-3)
    assert result.positive == "ill"


@pytest.mark.parametrize(
    ("labels", "asked", "positive"),
    [((1, 2), None, 1), ((True, False), None, True), (("1", "0"), None, "1"), ((1, 2), "2", 2)],
)
def test_1_or_true_stays_positive_unless_another_is_asked_for(labels, asked, positive):
    (X, y), cv = rare_class(), KFold(2)
    y, options = np.array(labels)[y], SMALL | {"cv": cv, "param_grid": {"max_iter": [100]}}
    result = compare(LogisticRegression(), X, y, **options, scoring="recall", positive=asked)
    scorer = make_scorer(recall_score, pos_label=positive)
    expected = cross_val_score(LogisticRegression(), X, y, cv=cv, scoring=scorer)
    np.testing.assert_allclose(result.fold_scores["erm"], expected)


def test_accuracy_that_hides_a_rare_class_is_noted():
    X, y = rare_class(cut=1.6)
    result = compare("linear", X, y, **SMALL)
    assert result.class_counts == {0: 120 - y.sum(), 1: y.sum()}
    assert result.constant_score == pytest.approx(1 - y.mean())
    assert any("balanced_accuracy" in note for note in result.notes)


def test_a_first_period_with_one_class_is_only_trained_on():
    X, y = rare_class(cut=0)
    y[:20] = 0
    assert compare("knn", X, y, **SMALL | {"cv": "time"}).splits == "4 splits in time order"


def test_a_task_in_doubt_is_asked_for_unless_the_scorer_tells():
    X, y = rare_class()[0], np.arange(120) % 15
    with pytest.raises(ValueError, match=r"15 different whole numbers.*task="):
        compare("knn", X, y, **SMALL)
    assert compare("knn", X, y, **SMALL, task="classification").scoring == "accuracy"
    assert compare("knn", X, y, **SMALL, scoring="accuracy").task == "classification"
    assert compare("knn", X, y % 8, **SMALL, scoring="r2").task == "regression"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"y": np.linspace(0, 1, 120), "scoring": "roc_auc"}, "is for classes"),
        ({"y": ["a", "b"] * 60, "scoring": "r2"}, "is for amounts"),
        ({"y": [0, 1, 2] * 40, "scoring": "f1"}, "Use f1_macro"),
        ({"positive": "ill"}, "not one of the classes"),
        ({"y": [0, 1, 2] * 40, "positive": 1}, "needs two classes"),
        ({"shape": (2, 2)}, "X has 3"),
        ({"shape": (1, 3), "vicinities": ["mixup"]}, "shape is for"),
        ({"times": [1, 2] * 60}, "at least 4"),
        ({"times": np.arange(120), "cv": KFold()}, "not earlier"),
    ],
)
def test_what_does_not_suit_the_data_is_refused(change, message):
    X, y = rare_class()
    with pytest.raises(ValueError, match=message):
        compare(**{"estimator": "linear", "X": X, "y": y} | change)


@pytest.mark.parametrize(("package", "name"), [("xgboost", "XGB"), ("lightgbm", "LGBM")])
def test_other_boosting_libraries_are_tuned(package, name, capfd):
    model = getattr(pytest.importorskip(package), f"{name}Classifier")(n_estimators=5, n_jobs=1)
    result = compare(model, *rare_class(cut=0), **SMALL)
    assert result.settings["erm"]
    assert "untuned" not in str(result)
    assert not capfd.readouterr().out


class Gain(Vicinity):
    width_parameter = "spread"

    def __init__(self, spread=0.1):
        self.spread = spread

    def perturb(self, X, rng):
        return X * rng.normal(1, self.spread, size=(len(X), 1))


def test_a_users_widths_are_shown_in_their_own_units():
    shift = FunctionVicinity(lambda X, rng, width: X + width * rng.normal(size=X.shape), 0.3)
    result = compare("tree", *rare_class(), vicinities=[Gain(0.2), shift], cv=2, random_state=0)
    assert result.curves["width"].tolist() == [0, 0.1, 0.2, 0.4, 0, 0.15, 0.3, 0.6]
    assert result.width_names == {"gain": "spread", "function": "width"}


def test_images_keep_their_columns_and_a_frame_gives_the_arrays_result():
    X, y = (each[:90] for each in load_digits(return_X_y=True))
    options = {"vicinities": ["affine"], "shape": (8, 8), "cv": 2, "quick": True, "random_state": 0}
    frame = pd.DataFrame(X).add_prefix("pixel")
    result, named = (compare("svm", each, y, **options) for each in (X, frame))
    pd.testing.assert_frame_equal(named.curves, result.curves)
    assert named.perturbed == tuple(frame)
    assert named.estimators["affine"].score(frame, y) > 0.9
    assert html_report(result).count("<img") == 2


def test_pixels_are_not_standardised_but_a_table_is():
    X, y = load_digits(return_X_y=True)
    assert len(resolve_model("svm", X, y)[0]) == 1
    assert len(resolve_model("svm", np.random.default_rng(0).normal(size=X.shape), y)[0]) == 2


@pytest.mark.parametrize("container", [sparse.csr_array, np.asarray])
def test_dropout_moves_binary_counts_with_no_copies(container):
    rng, y = np.random.default_rng(0), np.arange(80) % 2
    X = 1.0 * (rng.random((80, 60)) < 0.1 + 0.2 * (np.arange(60) % 2 == y[:, None]))
    result = compare(
        "linear", container(X), y, vicinities=["dropout"], cv=2, quick=True, random_state=0
    )
    assert len(result.perturbed) == 60
    assert isinstance(result.estimators["dropout"], VicinalLogisticRegression | LogisticRegression)
    assert result.curves["score"].min() > 0.8
