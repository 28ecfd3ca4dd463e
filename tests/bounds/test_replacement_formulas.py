"""The arithmetic of R1 to R8, against exact probabilities, enumeration and linear programmes."""

import itertools
import math
from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linprog
from scipy.stats import binom

from vrmlib import bounds
from vrmlib.complexity import Thresholds, covering_number, rademacher_complexity

COVERING = Thresholds().log_covering_bound
GAP_BOUNDS = {
    "R1": lambda n, **options: bounds.finite_class_bound(n, 81, **options),
    "R2": lambda n, **options: bounds.covering_bound(n, COVERING, radii=[0.01, 0.1], **options),
    "R3": lambda n, **options: bounds.rademacher_bound(n, 0.03, **options),
    "R3-VC": lambda n, **options: bounds.shatter_bound(n, 5.0, **options),
    "R4": lambda n, **options: bounds.mixup_finite_class_bound(n, 81, **options),
    "R4, any class": lambda n, **options: bounds.mixup_rademacher_bound(n, 0.03, **options),
}
each_gap_bound = pytest.mark.parametrize("name", GAP_BOUNDS)
U = math.sqrt(math.log(20) / 400)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("R1", 0.1 + math.sqrt(math.log(81 * 20) / 400)),
        ("R2", 0.1 + 0.02 + math.sqrt(2 * COVERING(0.01) / 200) + U),
        ("R3", 0.1 + 0.06 + 3 * U),
        ("R3-VC", 0.1 + math.sqrt(10 / 200) + U),
        ("R4", 0.0995 + 1.995 * math.sqrt(math.log(81 * 20) / 400)),
        ("R4, any class", 0.0995 + 0.06 + 0.005 + 2 * U),
    ],
)
def test_formulas(name, expected):
    bound = GAP_BOUNDS[name](200, omega=0.1)
    assert (bound.name, bound.valid, bound.vacuous) == (name, True, False)
    assert bound.value == pytest.approx(expected)


def test_observed_and_sampled_widen_the_bound():
    plain, observed = (GAP_BOUNDS["R2"](200, omega=0, observed=flag) for flag in (False, True))
    assert observed.value - plain.value == pytest.approx(2 * U)
    sampled = bounds.mixup_finite_class_bound(200, 1, omega=0, sampled=True)
    assert sampled.value == pytest.approx(math.sqrt(1.995**2 + 1) * U)
    omega = bounds.mixup_omega_confidence_bound(200, 0.199, sampled=True)
    assert omega.value == pytest.approx(0.2 + math.sqrt(9 + (200 / 199) ** 2) * U)


@each_gap_bound
@given(n=st.integers(2, 10**9), estimate=st.floats(-1, 1), delta=st.floats(1e-9, 0.99))
def test_omega_from_data_is_r7_with_delta_split_in_half(name, n, estimate, delta):
    is_mixup = name.startswith("R4")
    r7 = bounds.mixup_omega_confidence_bound if is_mixup else bounds.omega_confidence_bound
    in_two_steps = GAP_BOUNDS[name](
        n, omega=r7(n, estimate, delta=delta / 2).value, delta=delta / 2
    )
    at_once = GAP_BOUNDS[name](n, empirical_omega=estimate, delta=delta)
    assert at_once.value == pytest.approx(in_two_steps.value, abs=1e-12)


@pytest.mark.parametrize("formula", [bounds.finite_class_bound, bounds.mixup_finite_class_bound])
@given(low=st.floats(-100, 100), scale=st.floats(0.01, 1000))
def test_bound_has_the_units_of_the_loss(formula, low, scale):
    scaled = formula(50, 7, empirical_omega=0.1 * scale, loss_range=(low, low + scale))
    assert scaled.value == pytest.approx(scale * formula(50, 7, empirical_omega=0.1).value)


@pytest.mark.parametrize("size", [1, 10, 10**6])
@pytest.mark.parametrize("n", [30, 200, 5000])
def test_r1_is_valid_and_not_far_from_tight_for_independent_coins(n, size):
    def miss_probability(bound):
        one = binom.cdf(math.ceil(n * (0.5 - bound)) - 1, n, 0.5)
        return 1 - (1 - one) ** size

    bound = bounds.finite_class_bound(n, size, omega=0).value
    assert miss_probability(bound) <= 0.05 < miss_probability(0.5 * bound)


@pytest.mark.parametrize("n", [30, 200, 5000])
def test_r7_is_valid_and_not_far_from_tight_for_a_flipped_coin(n):
    # f(z) = z on a fair coin, and a vicinity that flips it: f - phi f is +-1 and Omega is 0.
    heads = np.arange(n + 1)
    margin = bounds.omega_confidence_bound(n, 0.0).value
    valid, halved = (
        binom.pmf(heads, n, 0.5)[2 * heads / n - 1 + m < 0].sum() for m in (margin, margin / 2)
    )
    assert valid <= 0.05 < halved


def test_bounded_differences_of_mixup_hold_for_every_loss_on_a_small_space():
    # h[i, j] is the mean loss at a mixture of points i and j; its extremes are 0 and 1.
    n, most_vicinal, most_estimate = 4, 0.0, 0.0
    for values in itertools.product([0.0, 1.0], repeat=9):
        h = np.reshape(values, (3, 3))
        samples = ([moved, 2, 2, 2] for moved in (0, 1))
        (v0, e0), (v1, e1) = ((h[np.ix_(z, z)].mean(), h[z, z].mean()) for z in samples)
        most_vicinal = max(most_vicinal, abs(v0 - v1))
        most_estimate = max(most_estimate, abs((e0 - v0) - (e1 - v1)))
    u = bounds.finite_class_bound(n, 1, omega=0).value
    gap = bounds.mixup_finite_class_bound(n, 1, omega=0).value
    margin = bounds.mixup_omega_confidence_bound(n, 0.0).value * (1 - 1 / n)
    assert (gap, margin) == pytest.approx((n * most_vicinal * u, n * most_estimate * u))


def test_smoothed_class_is_no_more_complex_than_the_class_on_draws():
    rng = np.random.default_rng(0)
    for _ in range(20):
        losses, kernel = rng.random((5, 3)), rng.dirichlet(np.ones(3), size=3)
        on_draws = sum(
            kernel[range(3), draws].prod() * rademacher_complexity(losses[:, draws]).value
            for draws in itertools.product(range(3), repeat=3)
        )
        assert rademacher_complexity(losses @ kernel.T).value <= on_draws + 1e-12


@pytest.mark.parametrize("n", range(2, 7))
@pytest.mark.parametrize("delta", [0.3, 0.9])
def test_r5a_against_every_interleaving_of_two_samples(n, delta):
    largest = []
    for places in itertools.combinations(range(2 * n), n):
        ghosts = np.setdiff1d(range(2 * n), places)
        largest.append(np.abs(np.searchsorted(places, ghosts) - np.arange(1, n + 1)).max() / n)
    bound = bounds.sorted_matching_bound(n, delta=delta).value
    assert np.mean(np.array(largest) > bound) <= delta
    assert 2 * math.exp(-n * bound**2 / 2) == pytest.approx(delta)


@given(n=st.integers(1, 10**9), K=st.integers(1, 12))
def test_r5b_takes_the_best_depth(n, K):
    brackets = [
        2.0**-depth + math.sqrt(2 / n) * sum(2 ** (j * (K / 2 - 1)) for j in range(1, depth + 1))
        for depth in range(40)
    ]
    terms = bounds.mean_matching_bound(n, K).terms
    assert terms["mean"] == pytest.approx(math.sqrt(K) * min(brackets))
    assert terms["confidence"] == pytest.approx(math.sqrt(K * math.log(20) / n))


@pytest.mark.parametrize("n", [1, 3, 50, 500])
def test_r5b_exceeds_the_exact_mean_distance_on_the_unit_interval(n):
    exact = 2 ** (2 * n - 1) / ((2 * n + 1) * math.comb(2 * n, n))
    assert exact <= bounds.mean_matching_bound(n, 1).terms["mean"]


@given(seed=st.integers(0, 10**6), radius=st.floats(0.1, 0.9))
def test_r6_for_any_class_vicinity_and_pairing(seed, radius):
    rng = np.random.default_rng(seed)
    losses, vicinities = rng.random((8, 4)), rng.dirichlet(np.ones(4), size=3)
    ghosts = rng.integers(4, size=3)
    mu = vicinities.mean(axis=0) + np.bincount(ghosts, minlength=4) / 3
    bound = bounds.difference_cover_bound(
        lambda e: math.log(covering_number(losses, e, weights=mu).upper), radius
    )
    differences = losses[:, ghosts] - losses @ vicinities.T
    assert math.log(covering_number(differences, radius).upper) <= bound.value


@pytest.mark.parametrize("seed", range(10))
def test_r8_equals_the_linear_programme_over_all_losses(seed):
    rng = np.random.default_rng(seed)
    (true, vicinal), points = rng.dirichlet(np.ones(7), size=2), rng.normal(size=7)
    bounded = linprog(vicinal - true, bounds=(-1, 2))
    total_variation = bounds.total_variation_bound(true, vicinal, loss_range=(-1, 2))
    assert total_variation.value == pytest.approx(-bounded.fun)
    slopes = (np.eye(7)[:, None] - np.eye(7)).reshape(49, 7)
    lipschitz = linprog(vicinal - true, slopes, 3 * np.abs(slopes @ points), bounds=(-99, 99))
    wasserstein = bounds.wasserstein_bound(true, vicinal, points, lipschitz=3)
    assert wasserstein.value == pytest.approx(-lipschitz.fun)


def test_excess_risk_formula():
    bound = bounds.excess_risk_bound(10**6, 2, spread=0.75)
    assert bound.value == pytest.approx(0.75 + 2 * math.sqrt(math.log(60) / 2e6))


def test_huge_classes_and_small_integer_types():
    assert bounds.finite_class_bound(100, 2**5000, omega=0).vacuous
    small = bounds.finite_class_bound(np.int8(100), np.int8(127), omega=0)
    assert small == bounds.finite_class_bound(100, 127, omega=0)


@each_gap_bound
@pytest.mark.parametrize(
    ("n", "options", "message"),
    [
        (100, {}, "exactly one of"),
        (100, {"omega": 0, "empirical_omega": 0}, "exactly one of"),
        (100, {"omega": math.nan}, "omega must be a finite"),
        (100, {"omega": 0, "delta": 1}, "delta"),
        (0, {"omega": 0}, "n_samples"),
    ],
)
def test_bad_arguments_raise(name, n, options, message):
    with pytest.raises(ValueError, match=message):
        GAP_BOUNDS[name](n, **options)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (partial(bounds.finite_class_bound, 9, 2, omega=0, loss_range=1.0), "pair"),
        (partial(bounds.finite_class_bound, 9, 2, omega=0, loss_range=(1, 0)), "a < b"),
        (partial(bounds.mixup_omega_confidence_bound, 1, 0.0), "at least 2"),
        (partial(bounds.total_variation_bound, [0.5, 0.6], [0.5, 0.5]), "true_masses"),
        (partial(bounds.total_variation_bound, [1.0], [0.5, 0.5]), "one shape"),
        (partial(bounds.wasserstein_bound, [1.0], [1.0], [0.0, 1.0]), "one for each mass"),
        (partial(bounds.difference_cover_bound, COVERING, 0), "radius"),
    ],
)
def test_other_bad_arguments_raise(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize(
    ("call", "least"),
    [
        (lambda x, **given: bounds.finite_class_bound(9, 2, omega=x, **given), -1),
        (lambda x, **given: bounds.mixup_finite_class_bound(9, 2, empirical_omega=x, **given), -1),
        (partial(bounds.omega_confidence_bound, 9), -1),
        (partial(bounds.mixup_omega_confidence_bound, 9), -1),
        (partial(bounds.rademacher_bound, 9, omega=0), -0.5),
    ],
)
def test_impossible_value_for_loss_range_raises(call, least):
    with pytest.raises(ValueError, match="cannot be below"):
        call(1.01 * least)
    assert call(least).value < call(0).value
    assert call(3 * least, loss_range=(0, 3)).value == pytest.approx(3 * call(least).value)
