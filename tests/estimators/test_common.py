import numpy as np
import pytest
from sklearn import config_context
from sklearn.base import clone
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV, KFold, cross_validate
from sklearn.utils.estimator_checks import parametrize_with_checks

from vrmlib import (
    Dirac,
    Gaussian,
    Mixup,
    VicinalClassifier,
    VicinalLinearClassifier,
    VicinalLogisticRegression,
    VicinalRegressor,
    VicinalRidge,
)

ESTIMATORS = [
    VicinalClassifier(LogisticRegression(), random_state=0),
    VicinalRegressor(Ridge(), random_state=0),
    VicinalLinearClassifier(),
    VicinalLogisticRegression(),
    VicinalRidge(),
]
X, y = make_classification(60, 4, flip_y=0.1, random_state=0)


def expected_failures(estimator):
    if not hasattr(estimator, "estimator"):
        return {}
    reason = "a repeated row gets more draws than a weighted one, so the fits agree only on average"
    return {f"check_sample_weight_equivalence_on_{k}_data": reason for k in ("dense", "sparse")}


# Some checks feed the wrapped model unscaled or odd data, and it warns as it would alone.
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.filterwarnings("ignore:Can't check dok sparse matrix")
@parametrize_with_checks(
    [*ESTIMATORS, VicinalClassifier(LogisticRegression(), Mixup()), VicinalRidge(Mixup())],
    expected_failed_checks=expected_failures,
)
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_grid_search_tunes_the_default_vicinity(estimator):
    search = GridSearchCV(estimator, {"vicinity__sigma": [0.1, 30.0]}, cv=2).fit(X, y)
    assert search.best_estimator_.vicinity_.sigma == search.best_params_["vicinity__sigma"]
    assert estimator.vicinity is None


@pytest.mark.parametrize("routing", [False, True])
@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_measurement_errors_follow_their_rows_through_cross_validation(estimator, routing):
    errors = np.random.default_rng(0).exponential(size=X.shape)
    folds = list(KFold(2, shuffle=True, random_state=0).split(X))
    with config_context(enable_metadata_routing=routing):
        run = cross_validate(
            estimator, X, y, cv=folds, params={"x_std": errors}, return_estimator=True
        )
    for fitted, (rows, _) in zip(run["estimator"], folds, strict=True):
        by_hand = clone(estimator).fit(X[rows], y[rows], x_std=errors[rows])
        np.testing.assert_allclose(fitted.coef_, by_hand.coef_)
        assert not np.allclose(fitted.coef_, clone(estimator).fit(X[rows], y[rows]).coef_)


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_equal_measurement_errors_are_a_gaussian_vicinity(estimator):
    measured = clone(estimator).set_params(vicinity=Dirac()).fit(X, y, x_std=np.full(X.shape, 0.7))
    vicinal = clone(estimator).set_params(vicinity=Gaussian(0.7, None)).fit(X, y)
    np.testing.assert_allclose(measured.coef_, vicinal.coef_, atol=1e-6)


@pytest.mark.parametrize("estimator", [ESTIMATORS[0], *ESTIMATORS[2:4]])
def test_one_class_raises(estimator):
    with pytest.raises(ValueError, match="only one class, 'a'"):
        clone(estimator).fit(X, ["a"] * len(X))
