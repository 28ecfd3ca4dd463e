import pickle

import numpy as np
import pytest
from imblearn.over_sampling import RandomOverSampler
from imblearn.pipeline import make_pipeline as make_sampler_pipeline
from sklearn import config_context
from sklearn.base import clone, is_classifier
from sklearn.compose import TransformedTargetRegressor, make_column_transformer
from sklearn.datasets import make_classification
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import (
    AdaBoostClassifier,
    HistGradientBoostingRegressor,
    RandomForestClassifier,
    StackingClassifier,
    StackingRegressor,
    VotingClassifier,
)
from sklearn.feature_selection import RFE, RFECV, SelectFromModel
from sklearn.linear_model import Ridge, RidgeCV
from sklearn.model_selection import KFold, PredefinedSplit, TunedThresholdClassifierCV
from sklearn.multiclass import OneVsOneClassifier, OneVsRestClassifier, OutputCodeClassifier
from sklearn.multioutput import MultiOutputRegressor, RegressorChain
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import MaxAbsScaler, StandardScaler

from vrmlib import FunctionVicinity, VicinalClassifier, VicinalRegressor
from vrmlib._sklearn import plain_logistic

X, y = make_classification(60, 5, n_informative=3, n_classes=3, random_state=0)
OUTPUTS = X[:, :2] ** 2
COUNTS = np.random.default_rng(0).integers(1, 5, len(y))
LOGISTIC = plain_logistic(0.05, tol=1e-10)
SCALED = make_pipeline(StandardScaler(), LOGISTIC)
COLUMNS = make_column_transformer(
    (make_pipeline(StandardScaler()), [0, 1]),
    (MaxAbsScaler(), [2]),
    ("drop", [3]),
    remainder=StandardScaler(),
)


def unchanged(X, rng):
    return X


def wrap(model):
    wrapper = VicinalClassifier if is_classifier(model) else VicinalRegressor
    return wrapper(model, FunctionVicinity(unchanged), n_draws=3)


@pytest.mark.parametrize("routing", [False, True])
@pytest.mark.parametrize(
    ("model", "target", "method"),
    [
        (make_pipeline(COLUMNS, LOGISTIC), y, "predict_proba"),
        (make_pipeline(make_union(StandardScaler(), "passthrough"), LOGISTIC), y, "predict_proba"),
        (make_pipeline(SelectFromModel(LOGISTIC, threshold=0.4), LOGISTIC), y, "predict_proba"),
        (make_pipeline(RFE(LOGISTIC), LOGISTIC), y, "predict_proba"),
        (RFE(LOGISTIC), y, "predict_proba"),
        (OneVsRestClassifier(SCALED), y, "predict_proba"),
        (OneVsOneClassifier(LOGISTIC), y, "decision_function"),
        (OutputCodeClassifier(LOGISTIC, code_size=4, random_state=0), y, "predict"),
        (VotingClassifier([("a", SCALED), ("b", LOGISTIC)], voting="soft"), y, "predict_proba"),
        (TransformedTargetRegressor(make_pipeline(COLUMNS, Ridge(30))), y, "predict"),
        (TransformedTargetRegressor(), OUTPUTS, "predict"),
        (MultiOutputRegressor(Ridge(30)), OUTPUTS, "predict"),
        (MultiOutputRegressor(make_pipeline(Ridge(30))), OUTPUTS, "predict"),
        (RegressorChain(Ridge(30)), OUTPUTS, "predict"),
    ],
)
def test_weighted_copies_equal_repeated_rows_in_every_part(model, target, method, routing):
    with config_context(enable_metadata_routing=routing):
        wrapped = pickle.loads(pickle.dumps(wrap(model).fit(X, target, sample_weight=COUNTS)))
        found = getattr(wrapped, method)(X)
    plain = clone(model).fit(X.repeat(COUNTS, axis=0), target.repeat(COUNTS, axis=0))
    np.testing.assert_allclose(found, getattr(plain, method)(X), atol=1e-6)


def test_a_model_that_refuses_routing_still_gets_its_weights():
    model = make_pipeline(COLUMNS, AdaBoostClassifier(n_estimators=3))
    assert 2 not in wrap(model).fit(X, y, sample_weight=np.where(y == 2, 1e-9, 1)).predict(X)


@pytest.mark.parametrize(
    ("model", "target"),
    [
        (StackingClassifier([("a", LOGISTIC)], LinearDiscriminantAnalysis()), y % 2),
        (MultiOutputRegressor(KNeighborsRegressor()), OUTPUTS),
        (make_pipeline(COLUMNS, LinearDiscriminantAnalysis()), y),
    ],
)
def test_one_predictor_without_weights_makes_the_draws_unweighted(model, target):
    assert not wrap(model).fit(X, target).weighted_


@pytest.mark.parametrize("penalty", [0.0, 20.0])
def test_copies_leave_histogram_boosting_as_it_was(penalty):
    rows = np.arange(40.0)[:, None]
    target = np.sin(rows[:, 0] / 5)
    model = HistGradientBoostingRegressor(max_iter=3, min_samples_leaf=1, l2_regularization=penalty)
    wrapped = VicinalRegressor(model, FunctionVicinity(lambda X, rng: X)).fit(rows, target)
    np.testing.assert_allclose(
        wrapped.predict(rows), model.fit(rows, target).predict(rows), atol=1e-6
    )


@pytest.mark.parametrize("routing", [False, True])
@pytest.mark.parametrize("last", [Ridge(30), make_pipeline(StandardScaler(), Ridge(30))])
@pytest.mark.parametrize(
    ("preprocessing", "other"), [(COLUMNS, Ridge(5)), (StandardScaler(), RidgeCV([5], cv=2))]
)
def test_a_weighted_stack_equals_one_on_repeated_rows(preprocessing, other, last, routing):
    def stack(repeats):
        fold = np.repeat(np.arange(len(y)) % 2, repeats)
        members = [("a", make_pipeline(preprocessing, Ridge(30))), ("b", other)]
        return StackingRegressor(members, last, cv=PredefinedSplit(fold))

    target = X[:, 0] + y
    with config_context(enable_metadata_routing=routing):
        wrapped = pickle.loads(pickle.dumps(wrap(stack(1)).fit(X, target, sample_weight=COUNTS)))
    plain = stack(COUNTS).fit(X.repeat(COUNTS, axis=0), target.repeat(COUNTS))
    np.testing.assert_allclose(wrapped.predict(X), plain.predict(X))


@pytest.mark.parametrize("member", [SCALED, RandomForestClassifier(3)])
@pytest.mark.parametrize("routing", [False, True])
def test_weights_reach_the_default_last_model_of_a_stack(member, routing):
    model = make_pipeline(StandardScaler(), StackingClassifier([("a", member)], cv=KFold(2)))
    with config_context(enable_metadata_routing=routing):
        wrapped = wrap(model).fit(X, y, sample_weight=np.where(y == 2, 1e-9, 1))
    assert 2 not in wrapped.predict(X)


def test_a_selector_gets_its_weights_beside_a_column_transformer():
    model = make_pipeline(COLUMNS, SelectFromModel(LOGISTIC), LOGISTIC)
    found = wrap(model).fit(X, y, sample_weight=COUNTS).estimator_[1].estimator_.coef_
    plain = clone(model).fit(X.repeat(COUNTS, axis=0), y.repeat(COUNTS))
    np.testing.assert_allclose(found, plain[1].estimator_.coef_, atol=1e-6)


def test_tuned_threshold_takes_weights_and_rfecv_raises():
    rare = np.where(y == 2, 1e-2, 1)
    tuned = wrap(TunedThresholdClassifierCV(LOGISTIC, cv=2)).fit(X, y == 2, sample_weight=rare)
    assert tuned.predict_proba(X)[:, 1].max() < 0.02
    with pytest.raises(ValueError, match="RFECV does not accept sample_weight"):
        wrap(RFECV(LOGISTIC)).fit(X, y, sample_weight=rare)


def test_member_weights_are_not_silently_dropped():
    with pytest.raises(ValueError, match="LinearDiscriminantAnalysis does not accept"):
        wrap(AdaBoostClassifier(LinearDiscriminantAnalysis())).fit(X, y)


def test_a_step_that_declines_weights_gets_none():
    with config_context(enable_metadata_routing=True):
        model = make_pipeline(StandardScaler().set_fit_request(sample_weight=False), LOGISTIC)
        wrapped = wrap(model).fit(X, y, sample_weight=COUNTS)
    np.testing.assert_allclose(wrapped.estimator_[0].mean_, X.mean(axis=0))


@pytest.mark.parametrize("routing", [False, True])
def test_the_model_after_a_sampler_keeps_its_penalty(routing):
    # The rare class has one row, so that the sampler has no choice.
    labels = np.arange(len(y)) == 0
    model = make_sampler_pipeline(MaxAbsScaler(), RandomOverSampler(), StandardScaler(), LOGISTIC)
    with config_context(enable_metadata_routing=routing):
        wrapped = wrap(model).fit(X, labels)
    plain = clone(model).fit(X, labels)
    np.testing.assert_allclose(wrapped.predict_proba(X), plain.predict_proba(X), atol=1e-6)
    with pytest.raises(ValueError, match="sampler changes the rows"):
        wrapped.fit(X, labels, sample_weight=COUNTS)
