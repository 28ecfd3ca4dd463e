import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binom, ksone, kstwo

from vrmlib.bounds import (
    erm_covering_bound,
    erm_finite_class_bound,
    vc_bound,
    vc_mean_bound,
    vc_tail_probability,
)
from vrmlib.complexity import Thresholds


@pytest.mark.parametrize(("n", "tail", "mean"), [(100, 1.761, 0.461), (1000, 0.619, 0.174)])
def test_vc_bounds_have_their_known_values(n, tail, mean):
    assert vc_bound(n, math.log(n + 1)).value == pytest.approx(tail, abs=5e-4)
    assert vc_bound(n, math.log(n + 1)).vacuous == (tail > 1)
    assert vc_mean_bound(n, math.log(n + 1)).value == pytest.approx(mean, abs=5e-4)


@given(st.integers(1, 10**9), st.floats(0, 1e6), st.floats(1e-300, 0.99))
def test_bound_inverts_the_tail_even_where_the_class_size_overflows(n, log_shatter, delta):
    epsilon = vc_bound(n, log_shatter, delta=delta).value
    assert vc_tail_probability(n, log_shatter, epsilon) == pytest.approx(delta, rel=1e-6, abs=0)


@pytest.mark.parametrize("n", [1, 30, 1000])
@pytest.mark.parametrize("delta", [0.5, 0.01])
def test_bounds_cover_the_exact_law_of_the_deviation_for_thresholds(n, delta):
    assert kstwo(n).sf(vc_bound(n, math.log(n + 1), delta=delta).value) <= delta
    covering = erm_covering_bound(n, Thresholds().log_covering_bound, delta=delta)
    assert ksone(n).sf(covering.value) <= delta


@pytest.mark.parametrize("n_functions", [1, 50, 10**6])
def test_finite_class_bound_covers_independent_coins_and_half_of_it_does_not(n_functions):
    def miss_probability(gap):
        return 1 - binom.sf(np.ceil(400 * (0.5 - gap)) - 1, 400, 0.5) ** n_functions

    bound = erm_finite_class_bound(400, n_functions).value
    assert miss_probability(bound) <= 0.05 < miss_probability(bound / 2)


def test_covering_bound_picks_the_best_radius():
    bound = erm_covering_bound(200, {0.01: 100, 0.1: 1, 0.5: 0}.get, radii=[0.01, 0.1, 0.5])
    confidence = math.sqrt(math.log(20) / 400)
    expected = {"radius": 0.2, "complexity": 0.1, "confidence": confidence}
    assert bound.terms == pytest.approx(expected)
    observed = erm_covering_bound(200, lambda radius: 0, radii=[0], observed=True)
    assert observed.value == pytest.approx(3 * confidence)


def test_bounds_scale_with_the_range_of_the_loss():
    cover = Thresholds().log_covering_bound
    wide = erm_covering_bound(500, lambda radius: cover(radius / 8), loss_range=(-4, 4))
    assert wide.value == pytest.approx(8 * erm_covering_bound(500, cover).value)
    huge = erm_finite_class_bound(10**4, 2**5000, loss_range=(2, 5))
    assert huge.value == pytest.approx(3 * math.sqrt((5000 * math.log(2) + math.log(20)) / 2e4))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: vc_bound(0, 1), "n_samples"),
        (lambda: vc_bound(10, -1), "log_shatter"),
        (lambda: vc_bound(10, 1, delta=1), "delta"),
        (lambda: vc_tail_probability(10, 1, 0), "epsilon"),
        (lambda: erm_finite_class_bound(10, 5, loss_range=(1, 1)), "a < b"),
        (lambda: erm_covering_bound(10, 2.0), "must be a function"),
        (lambda: erm_covering_bound(10, math.log), "log_covering"),
        (lambda: erm_covering_bound(10, abs, radii=[]), "at least one"),
    ],
)
def test_bad_arguments_raise(call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call()
