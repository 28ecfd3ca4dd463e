import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import norm
from sklearn.linear_model import LinearRegression, LogisticRegression, RidgeClassifier
from sklearn.tree import DecisionTreeClassifier

from vrmlib.bounds import omega, omega_v
from vrmlib.problems import TablePopulation, TwoGaussians
from vrmlib.vicinities import Dirac, Gaussian, Mixup, UniformBall, Vicinity

PLANE = TwoGaussians(n_features=2)


@pytest.fixture(scope="module")
def models():
    X, y = PLANE.sample(12, random_state=0)
    return [
        LogisticRegression().fit(X, y),
        LogisticRegression().fit(X + 2, y),
        RidgeClassifier(fit_intercept=False).fit(X, -y),
    ]


def test_thresholds_reach_the_known_omega():
    model = LogisticRegression().fit([[-1.0], [1.0]], [-1, 1])
    model.intercept_ = -2.326277 * model.coef_[0]
    found = omega([model], TwoGaussians(), Gaussian(1.0, relative_to=None))
    assert found.value == pytest.approx(0.036449565756)


@pytest.mark.parametrize(
    "vicinity",
    [Gaussian(0.8, relative_to=None), UniformBall(2.0, relative_to=None), Mixup(0.2), Mixup(3.0)],
)
def test_exact_differences_agree_with_a_large_table(models, vicinity):
    table = TablePopulation(*PLANE.sample(60_000, random_state=1))
    sampled = omega(models, table, vicinity, n_draws=2, random_state=0)
    exact = omega(models, PLANE, vicinity)
    np.testing.assert_allclose(exact.differences, sampled.differences, atol=0.006)
    assert exact.value == exact.differences.max()


def test_uniform_vicinity_on_the_line_has_a_closed_form():
    model = LogisticRegression().fit([[-1.0], [1.0]], [-1, 1])
    ends = np.array([-1 - 3.0, -1 + 3.0])
    smoothed = np.diff(ends * norm.cdf(ends) + norm.pdf(ends)).item() / 6
    found = omega([model], TwoGaussians(), UniformBall(3.0, relative_to=None))
    assert found.value == pytest.approx(norm.cdf(-1) - smoothed)


def test_least_squares_has_minus_the_added_variance():
    X, y = PLANE.sample(50, random_state=0)
    model = LinearRegression().fit(X, y)
    found = omega([model], TablePopulation(X, y), Gaussian(0.5, relative_to=None), loss="squared")
    assert found.value == pytest.approx(-0.25 * np.sum(model.coef_**2))


@pytest.mark.parametrize("population", [PLANE, TablePopulation(*PLANE.sample(20, random_state=0))])
def test_erm_has_no_omega(models, population):
    assert not omega(models, population, Dirac()).differences.any()


class Jitter(Vicinity):
    def __init__(self, width=0.8):
        self.width = width

    def perturb(self, X, rng):
        return X + rng.normal(0, self.width, X.shape)


def test_two_gaussians_sample_a_vicinity_with_no_closed_form(models):
    sampled = omega(models, PLANE, Jitter(), random_state=0)
    exact = omega(models, PLANE, Gaussian(0.8, relative_to=None))
    np.testing.assert_allclose(sampled.differences, exact.differences, atol=0.003)


def test_pilot_sets_the_widths():
    X, y = TwoGaussians().sample(200, random_state=0)
    model, table = LinearRegression().fit(X, y), TablePopulation(X, y)
    found = omega([model], table, Gaussian(0.5), pilot=(X[:5], y[:5]), loss="squared")
    assert found.value == pytest.approx(-0.25 * X[:5].var() * model.coef_[0] ** 2)


def test_clipping_can_turn_omega_positive():
    # The error is 1 + noise, and E min((1 + Z)^2, 1) = 1 + integral of z^2 + 2z over [-2, 0].
    model, table = LinearRegression().fit([[0], [1]], [0, 1]), TablePopulation([[1.0]], [0.0])
    given = [model], table, Gaussian(1.0, relative_to=None)
    assert omega(*given, loss="squared").value == pytest.approx(-1)
    clipped = omega(*given, loss="squared", loss_range=(0, 1), n_draws=4096, random_state=0)
    expected = -norm.expect(lambda z: z**2 + 2 * z, lb=-2, ub=0)
    assert clipped.value == pytest.approx(expected, abs=1e-3)
    assert expected > 0.3


def test_bad_arguments_raise(models):
    tree = DecisionTreeClassifier().fit(*PLANE.sample(10, random_state=0))
    with pytest.raises(ValueError, match="linear classifier"):
        omega([tree], PLANE, Dirac())
    with pytest.raises(ValueError, match="0-1 loss"):
        omega(models, PLANE, Dirac(), loss="log")
    with pytest.raises(ValueError, match="alpha must be 0 or greater"):
        omega(models, PLANE, Mixup(-1))
    with pytest.raises(TypeError, match="population must be"):
        omega(models, np.zeros((3, 2)), Dirac())
    with pytest.raises(ValueError, match="each of the 2 rows"):
        omega_v([[0.0], [1.0]], [0.0], xi=1)
    with pytest.raises(ValueError, match="xi must be greater than 0"):
        omega_v([[0.0]], [0.0], xi=0)


@given(seed=st.integers(0, 1000), xi=st.floats(0.01, 8))
def test_omega_v_is_within_the_radius_of_the_largest_row_mean(seed, xi):
    pairs = np.random.default_rng(seed).uniform(-1, 1, (6, 3))
    means = pairs.mean(axis=1)
    assert means.max() - xi / 4 - 1e-9 <= omega_v(pairs, means, xi=xi).value <= means.max()


def test_bad_n_draws_raises_without_sampling(models):
    with pytest.raises(ValueError, match="n_draws"):
        omega(models, PLANE, Dirac(), n_draws=-1)


def test_nan_in_differences_raises():
    with pytest.raises(ValueError, match="NaN"):
        omega_v([[0.0], [1.0]], [0.1, np.nan], xi=1)
