import numpy as np
import pytest
from sklearn.datasets import make_classification
from sklearn.linear_model import (
    LinearRegression,
    LogisticRegression,
    PoissonRegressor,
    Ridge,
    SGDClassifier,
)
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from vrmlib import Dirac, Gaussian, Mixup, UniformBall, empirical_risk, vicinal_risk
from vrmlib.problems import TwoGaussians
from vrmlib.risk import vicinal_risks

X, y = make_classification(20, 4, n_redundant=0, flip_y=0.2, random_state=0)
CLASSIFIER, REGRESSOR = LogisticRegression().fit(X, y), Ridge().fit(X, y)


def linear(coef, intercept):
    model = LogisticRegression()
    model.coef_, model.intercept_ = np.array([coef], float), np.array([intercept], float)
    model.classes_ = np.array([-1, 1])
    return model


@pytest.mark.parametrize(
    ("vicinity", "loss", "expected"),
    [
        (Gaussian(0.2, None), "zero_one", 0.022750131948),
        (Gaussian(0.2, None), "squared", 2),
        (Gaussian(0.2, None), "hinge", 0.083315470588),
        (UniformBall(0.4, None), "squared", 2),
    ],
)
def test_known_values(vicinity, loss, expected):
    risk = vicinal_risk(linear([3, 4], -1), [[1, 0]], [1], vicinity, loss)
    assert (risk.value, risk.stderr, risk.exact) == (pytest.approx(expected, abs=1e-11), 0, True)


@pytest.mark.parametrize(("dimensions", "cap"), [(1, 1 / 4), (2, 0.195501109478), (3, 5 / 32)])
def test_uniform_ball_matches_the_volume_of_a_cap(dimensions, cap):
    axis = np.eye(dimensions)[0]
    rows = [axis / 2, -axis / 2, 2 * axis]
    risk = vicinal_risk(linear(axis, 0), rows, [1, 1, 1], UniformBall(1.0, None))
    np.testing.assert_allclose(risk.phi, [cap, 1 - cap, 0], atol=1e-11)


@pytest.mark.parametrize("columns", [None, [0, 2]])
@pytest.mark.parametrize(
    ("model", "vicinity", "loss"),
    [
        *(
            (CLASSIFIER, kind(0.8, relative_to), "zero_one")
            for kind in (Gaussian, UniformBall)
            for relative_to in (None, "std", "covariance", "neighbors", "norm")
        ),
        (CLASSIFIER, Gaussian(0.8), "hinge"),
        (CLASSIFIER, Mixup(0.7), "squared"),
        (REGRESSOR, Gaussian(0.8, "covariance"), "squared"),
        (REGRESSOR, UniformBall(2.0), "squared"),
        (REGRESSOR, Mixup(0.7), "squared"),
    ],
)
def test_closed_forms_agree_with_sampling(model, vicinity, loss, columns):
    vicinity.set_params(columns=columns)
    exact = vicinal_risk(model, X, y, vicinity, loss)
    sampled = vicinal_risk(
        model, X, y, vicinity, loss, method="sample", n_draws=4096, random_state=0
    )
    assert exact.exact
    assert not sampled.exact
    assert abs(sampled.value - exact.value) < 5 * sampled.stderr
    np.testing.assert_allclose(sampled.phi, exact.phi, atol=0.02, rtol=0.02)


@pytest.mark.parametrize("n_rows", [1, 20])
def test_standard_error_matches_the_real_error(n_rows):
    arguments = (CLASSIFIER, X[:n_rows], y[:n_rows], Gaussian(1.0, None))
    truth = vicinal_risk(*arguments).value
    runs = [vicinal_risk(*arguments, method="sample", random_state=s) for s in range(100)]
    real = np.sqrt(np.mean([(run.value - truth) ** 2 for run in runs]))
    reported = np.sqrt(np.mean([run.stderr**2 for run in runs]))
    # A root mean square of 100 runs is itself uncertain by 7%.
    assert reported / real == pytest.approx(1, abs=0.25)


def test_coefficients_alone_do_not_make_a_model_linear():
    assert not vicinal_risk(PoissonRegressor().fit(X, y), X, y, Gaussian(), "squared").exact


@pytest.mark.parametrize("vicinity", [Dirac(), Gaussian(0.0), UniformBall(0)])
def test_zero_width_gives_the_empirical_risk(vicinity):
    tree = DecisionTreeClassifier(max_depth=1).fit(X, y)
    assert vicinal_risk(tree, X, y, vicinity).value == empirical_risk(tree, X, y)


def test_fitted_vicinity_is_used_as_it_is_and_an_unfitted_one_is_not_touched():
    unfitted = Gaussian(1.0)
    wide = vicinal_risk(CLASSIFIER, X, y, Gaussian(0.1).fit(10 * X))
    assert wide.value == pytest.approx(vicinal_risk(CLASSIFIER, X, y, unfitted).value)
    assert not hasattr(unfitted, "columns_")


def test_vicinity_fitted_for_the_other_task_raises():
    with pytest.raises(ValueError, match="task='regression'"):
        vicinal_risk(REGRESSOR, X, y, Mixup().fit(X, y), "squared")


@pytest.mark.parametrize(("n_rows", "n_draws"), [(4000, 256), (1, 2**21)])
def test_memory_is_bounded(n_rows, n_draws):
    sizes = []

    def squared_length(model, X, y):
        sizes.append(X.size)
        return np.sum(X**2, axis=1)

    rows, vicinity = np.zeros((n_rows, 5)), Gaussian(1.0, None)
    risk = vicinal_risk(
        None, rows, np.zeros(n_rows), vicinity, squared_length, n_draws=n_draws, random_state=0
    )
    assert risk.value == pytest.approx(5, abs=0.01)
    assert sum(sizes) == rows.size * n_draws
    assert max(sizes) <= 5 * 2**14


def test_zero_one_stderr_is_positive_when_replicates_agree():
    # One row is near the boundary, and its two replicates can each take only two values.
    rows = np.array([[0.13]] + [[5.0]] * 19)
    arguments = (linear([1], 0), rows, np.ones(20), Gaussian(0.1, None))
    truth = vicinal_risk(*arguments).value
    runs = [vicinal_risk(*arguments, method="sample", random_state=s) for s in range(20)]
    assert all(0 < abs(run.value - truth) <= 2 * run.stderr for run in runs)


@pytest.mark.parametrize("vicinity", [Gaussian(1.0), Gaussian(1.0, "covariance").fit(X, y)])
def test_true_and_false_are_the_classes_one_and_zero(vicinity):
    risks = [vicinal_risk(CLASSIFIER, X, labels, vicinity).value for labels in (y, y == 1)]
    assert risks[0] == risks[1]


def test_nonlinear_model_is_detected_despite_a_large_offset():
    model = PoissonRegressor().fit(X, y)
    model.intercept_ -= 1e9 * model.coef_.sum()
    assert not vicinal_risk(model, X + 1e9, y, Gaussian(), "squared").exact


@pytest.mark.parametrize(
    ("model", "rows"),
    [(SVC(kernel="linear", C=100), X + 30), (SGDClassifier(random_state=0), np.float32(X + 30))],
)
def test_linear_model_is_detected_despite_rounding(model, rows):
    assert vicinal_risk(model.fit(rows, y), rows, y, Gaussian()).exact


def test_duplicated_label_column_has_the_same_mixup_risk():
    risks = [
        vicinal_risk(KNeighborsClassifier().fit(X, labels), X, labels, Mixup(), random_state=0)
        for labels in (y, np.c_[y, y])
    ]
    np.testing.assert_array_equal(risks[0].phi, risks[1].phi)


def test_vicinal_risks_equals_separate_calls():
    X, y = TwoGaussians(2).sample(40, random_state=0)
    kinds = DecisionTreeClassifier(max_depth=1), LinearRegression(), LogisticRegression()
    models = [model.fit(X, y) for model in (*kinds, DecisionTreeClassifier())]
    given = X, y, Mixup(), "squared"
    together = vicinal_risks(models, *given, n_draws=8, random_state=0)
    assert [risk.exact for risk in together] == [False, True, True, False]
    for model, risk in zip(models, together, strict=True):
        alone = vicinal_risk(model, *given, n_draws=8, random_state=0)
        np.testing.assert_array_equal(risk.phi, alone.phi)
        assert risk.stderr == alone.stderr
