import numpy as np
import pytest
from lightgbm import LGBMRegressor, early_stopping
from sklearn import config_context
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from xgboost import XGBRegressor

from vrmlib import Dirac, FunctionVicinity, VicinalRegressor

rng = np.random.default_rng(0)
# The held-out rows are as many as the others, and must still not be taken for them.
X, X_val = rng.normal(size=(2, 60, 3))
y, y_val = X[:, 0] + rng.normal(size=60), X_val[:, 0]
WEIGHT = rng.uniform(0.2, 3, 60)
COPIES = FunctionVicinity(lambda X, rng: X)


def booster():
    return XGBRegressor(n_estimators=30, max_depth=2, early_stopping_rounds=2, n_jobs=1)


@pytest.mark.parametrize("vicinity", [None, Dirac()])
@pytest.mark.parametrize("routing", [False, True])
def test_a_booster_stops_on_clean_held_out_rows(vicinity, routing):
    with config_context(enable_metadata_routing=routing):
        wrapped = VicinalRegressor(booster(), vicinity, random_state=0)
        wrapped.fit(X, y, eval_set=[(X_val, y_val)], verbose=False)
    error = np.sqrt(np.mean((wrapped.predict(X_val) - y_val) ** 2))
    assert wrapped.estimator_.best_score == pytest.approx(error, rel=1e-5)


def test_early_stopping_uses_held_out_rows():
    model = HistGradientBoostingRegressor(max_iter=3, min_samples_leaf=1, early_stopping=True)
    wrapped = VicinalRegressor(model).fit(X, y, X_val=X_val, y_val=y_val)
    loss = np.mean((wrapped.predict(X_val) - y_val) ** 2) / 2
    assert wrapped.estimator_.validation_score_[-1] == pytest.approx(-loss)


@pytest.mark.filterwarnings("ignore:The argument 'eval_set' is deprecated")
def test_callbacks_pass_through():
    model = LGBMRegressor(min_child_samples=1, verbose=-1, n_jobs=1)
    stop = {"eval_set": [(X_val, y_val)], "callbacks": [early_stopping(2, verbose=False)]}
    assert 0 < VicinalRegressor(model).fit(X, y, **stop).estimator_.best_iteration_ < 100


def test_an_argument_for_each_row_follows_its_draws():
    model = XGBRegressor(n_estimators=2, max_depth=2, n_jobs=1)
    wrapped = VicinalRegressor(model, COPIES, n_draws=4).fit(X, y, base_margin=X[:, 1].tolist())
    plain = model.fit(X, y, base_margin=X[:, 1])
    np.testing.assert_allclose(wrapped.predict(X), plain.predict(X), atol=1e-5)


@pytest.mark.parametrize("routing", [False, True])
def test_groups_keep_the_draws_of_a_row_in_one_fold(routing):
    search = GridSearchCV(Ridge(), {"alpha": [1, 30]}, cv=GroupKFold(3))
    groups = np.arange(60) // 20
    with config_context(enable_metadata_routing=routing):
        wrapped = VicinalRegressor(search, COPIES).fit(X, y, groups=groups)
    assert wrapped.estimator_.best_score_ == pytest.approx(
        search.fit(X, y, groups=groups).best_score_
    )


def test_weights_for_one_step_are_shared_among_the_draws():
    model = make_pipeline(StandardScaler(), Ridge(30))
    expected = model.fit(X, y, ridge__sample_weight=WEIGHT).predict(X)
    wrapped = VicinalRegressor(model, COPIES).fit(X, y, ridge__sample_weight=WEIGHT)
    np.testing.assert_allclose(wrapped.predict(X), expected)
    with config_context(enable_metadata_routing=True):
        model[-1].set_fit_request(sample_weight="trust")
        np.testing.assert_allclose(wrapped.fit(X, y, trust=WEIGHT).predict(X), expected)


def test_routing_finds_the_requests_of_the_wrapped_model():
    with config_context(enable_metadata_routing=True):
        model = make_pipeline(
            StandardScaler(), booster().set_fit_request(eval_set=True, verbose=True)
        )
        params = {"eval_set": [(X_val, y_val)], "verbose": False}
        run = cross_validate(
            VicinalRegressor(model), X, y, cv=2, params=params, return_estimator=True
        )
    assert all(fitted.estimator_[-1].best_iteration < 29 for fitted in run["estimator"])
