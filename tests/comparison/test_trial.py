"""The search on one split."""

import numpy as np
import pytest
from scipy.stats import norm
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_breast_cancer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier

from vrmlib import Gaussian
from vrmlib.comparison import Trial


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


class Sign(ClassifierMixin, BaseEstimator):
    def fit(self, X, y, sample_weight=None):
        self.classes_ = np.unique(y)
        return self

    def predict(self, X):
        return X[:, 0] > 0


def test_eta_of_a_threshold_is_its_closed_form():
    X = np.random.default_rng(0).normal(size=(3000, 1))
    noise = {"gaussian": [Gaussian(1.0, relative_to=None)]}
    trial = Trial(X, X[:, 0] > 0, range(2500), range(2500, 3000), vicinities=noise, random_state=0)
    eta = trial.fixed(Sign())["eta"][0]
    # The model makes no error, and a draw crosses its threshold with probability Phi(-|x|).
    assert eta == pytest.approx(-norm.cdf(-np.abs(X)).mean(), abs=0.02)


def test_columns_that_one_model_encodes_move_only_for_the_others():
    rng = np.random.default_rng(0)
    X = np.column_stack([rng.normal(size=120), np.arange(120) % 2, np.arange(120) % 5])
    y = X[:, 2] >= 3
    encoder = make_column_transformer((OneHotEncoder(), [2]), remainder="passthrough")
    encoding = make_pipeline(encoder, DecisionTreeClassifier())
    trial = Trial(X, y, range(60), range(60, 120), vicinities=["gaussian"], random_state=0)
    assert trial.tuned("tree", input_noise=1.0)["score"].max() < 0.9
    assert trial.tuned(encoding, input_noise=1.0)["score"].min() == 1
