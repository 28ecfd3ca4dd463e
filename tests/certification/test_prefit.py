import numpy as np
import pandas as pd
import pytest
from scipy.special import ndtr
from scipy.stats import binom
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_breast_cancer, load_diabetes
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LinearRegression, RidgeClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from vrmlib import certify, certify_margin, certify_robust, guarantees

ROBUST = {"sigma": 0.5, "radius": 0.5, "n_draws": 200, "random_state": 0}


def two_gaussians(n_samples, rng):
    labels = rng.integers(2, size=n_samples)
    return rng.normal(size=(n_samples, 2)) + np.outer(2 * labels - 1, [1.5, 0]), labels


def test_a_poor_regressor_is_bounded_as_it_is():
    X, y = load_diabetes(return_X_y=True)
    poor = LinearRegression().fit(X[:11], y[:11])
    X, y, options = X[11:], y[11:], {"loss": "absolute", "loss_range": (0, 300)}
    error = np.minimum(abs(poor.predict(X) - y), 300).mean()
    for model in (poor, FrozenEstimator(poor)):
        found = certify(model, X, y, prefit=True, **options)
        assert found.model is model
        assert found.bound > found.empirical_risk == pytest.approx(error)
        assert len(found.rows) == len(y)
        assert "fitted on" not in found.statement
    copy = certify(poor, X, y, random_state=0, **options)
    assert copy.bound < error
    assert copy.statement.startswith("A fresh copy was fitted")


@pytest.mark.parametrize(
    ("function", "options"),
    [(certify, {}), (certify_margin, {}), (certify_robust, ROBUST), (guarantees, {"widths": [0]})],
)
def test_a_statement_about_a_copy_says_so_first(function, options):
    X, y = load_breast_cancer(return_X_y=True)
    model, options = (
        make_pipeline(StandardScaler(), RidgeClassifier()),
        {"random_state": 0} | options,
    )
    plain = function(model, X, y, **options)
    found = function(model.fit(X, y), X, y, **options)
    notice = found.statement.removesuffix(plain.statement)
    assert notice.startswith("A fresh copy was fitted")
    assert "prefit=True" in notice
    assert "copy" not in plain.statement
    assert getattr(found, "summary", notice).startswith(notice)


def test_coverage_of_a_fitted_models_robust_risk():
    rng, misses = np.random.default_rng(0), np.zeros(2)
    model = RidgeClassifier().fit(*two_gaussians(20, rng))
    w, b = np.ravel(model.coef_), model.intercept_[0]
    truth = ndtr(0.5 - (1.5 * w[0] + np.array([b, -b])) / np.linalg.norm(w)).mean()
    for _ in range(40):
        sample = two_gaussians(300, rng)
        found = certify_robust(model, *sample, prefit=True, **ROBUST)
        misses += np.array([found.bound, certify(model, *sample, prefit=True).bound]) < truth
    assert misses[0] <= binom.ppf(0.99, 40, 0.05) < misses[1]
    assert found.model.estimator is model
    assert len(found.rows) == 300
    assert "never saw these rows" in found.statement


def test_a_fitted_models_robust_bound_counts_groups():
    X, y = two_gaussians(100, np.random.default_rng(0))
    model, groups = RidgeClassifier().fit(X[:40], y[:40]), np.arange(60) // 3
    found = certify_robust(model, X[40:], y[40:], groups=groups, prefit=True, **ROBUST)
    assert groups[found.rows].tolist() == list(range(20))


@pytest.mark.parametrize("codes", [["a", "b", "c"], [1, 2, 3]])
def test_the_rows_of_a_robust_bound_do_not_choose_its_columns(codes):
    rng = np.random.default_rng(0)
    X, y = two_gaussians(200, rng)
    X = pd.DataFrame({"x": X[:, 0], "flag": rng.integers(2, size=200)})
    X["kind"] = rng.choice(codes, 200)
    encoder = make_column_transformer((OneHotEncoder(), ["kind"]), remainder="passthrough")
    arguments = make_pipeline(encoder, RidgeClassifier()).fit(X[:100], y[:100]), X[100:], y[100:]
    if codes[0] == "a":
        assert "['kind'] held fixed" in certify_robust(*arguments, prefit=True, **ROBUST).statement
    else:
        with pytest.raises(ValueError, match=r"\['kind'\].*Name the columns that may change"):
            certify_robust(*arguments, prefit=True, **ROBUST)
    found = certify_robust(*arguments, prefit=True, columns=["x"], **ROBUST)
    assert "['flag', 'kind'] held fixed" in found.statement


@pytest.mark.parametrize(("function", "options"), [(certify, {}), (certify_robust, ROBUST)])
def test_bad_input_for_a_fitted_model(function, options):
    X, y = two_gaussians(50, np.random.default_rng(0))
    model = RidgeClassifier()
    with pytest.raises(ValueError, match="needs a fitted model"):
        function(model, X, y, prefit=True, **options)
    with pytest.raises(ValueError, match="fits nothing"):
        function(model.fit(X, y), X, y, prefit=True, params={"sample_weight": y}, **options)
    with pytest.raises(ValueError, match="predicts 0, 1, but y holds only other labels"):
        function(model, X, y.astype(str), prefit=True, **options)
