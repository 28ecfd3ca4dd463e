import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, optimize, stats

from vrmlib.bounds import (
    dkw_tail,
    hoeffding_tail,
    laplace_constants,
    small_ball_constants,
    symmetrization_tail,
)


def test_symmetrization_admits_exactly_the_sizes_of_the_side_condition():
    assert symmetrization_tail(0.2, 0.1, 7200, loss_range=(-1, 2)) == 0.4
    with pytest.raises(ValueError, match="7200"):
        symmetrization_tail(0.2, 0.1, 7199, loss_range=(-1, 2))


@given(st.integers(1, 200), st.floats(0, 1), st.floats(1e-6, 1))
def test_repaired_lemma_14_covers_a_binomial_at_every_level(n, p, share):
    p = round(p, 6)
    assert stats.binom.sf(share * n, n, p) <= hoeffding_tail(share * n, [p] * n, 1) + 1e-12


def test_lemma_14_as_printed_differs_only_below_the_mean():
    assert hoeffding_tail(0.5, [1.5], 1, as_printed=True) == pytest.approx(math.exp(-2))
    for as_printed in (True, False):
        tail = hoeffding_tail(8, [1, 2], [3, 4], as_printed=as_printed)
        assert tail == pytest.approx(math.exp(-2))


def test_dkw_is_sharp_for_large_samples():
    assert dkw_tail(2e-3, 10**6) == pytest.approx(stats.kstwobign.sf(2.0), rel=1e-6)


@pytest.mark.parametrize("alpha", [0.3, 1.0, 3.0])
def test_small_ball_constants_are_the_best_of_chernoffs_bounds(alpha):
    def exponent(log_t):
        return 0.7 * math.exp(log_t) - 2 * math.exp(log_t * alpha / (1 + alpha))

    best = optimize.minimize_scalar(exponent, bounds=(-10, 10), method="bounded").fun
    c1, c2 = small_ball_constants(3, 2, alpha)
    assert (c1, -c2 * 0.7**-alpha) == pytest.approx((3, best))


@pytest.mark.parametrize("alpha", [0.3, 1.0, 3.0])
@pytest.mark.parametrize("t", [0.1, 2.0, 30.0])
def test_laplace_constants_cover_the_extreme_law(alpha, t):
    # (c2 / E)^(1 / alpha), with E a unit exponential, meets (ii) with equality.
    transform, _ = integrate.quad(lambda e: math.exp(-e - t * (4 / e) ** (1 / alpha)), 0, 200)
    b1, b2 = laplace_constants(1, 4, alpha)
    assert transform <= b1 * math.exp(-b2 * t ** (alpha / (1 + alpha)))


def test_extreme_arguments_do_not_overflow():
    assert small_ball_constants(1, 100, 1000) == (1, np.inf)
    assert hoeffding_tail(1e200, [0], 1e-200) == dkw_tail(1e200, 1) == 0


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: symmetrization_tail(-0.1, 1, 10), "ghost_tail"),
        (lambda: symmetrization_tail(0.1, 1, 10, loss_range=(1, 1)), "loss_range"),
        (lambda: hoeffding_tail(0, [0], 1), "xi"),
        (lambda: hoeffding_tail(1, [], 1), "means"),
        (lambda: hoeffding_tail(1, [np.nan], 1), "means"),
        (lambda: hoeffding_tail(1, [0, 0], [1, 1, 1]), "spans"),
        (lambda: hoeffding_tail(1, [0], 0), "spans"),
        (lambda: dkw_tail(0.1, 0), "n_samples"),
        (lambda: small_ball_constants(1, 1, 0), "alpha"),
        (lambda: laplace_constants(1, -1, 1), "c2"),
    ],
)
def test_bad_arguments_raise(call, message):
    with pytest.raises(ValueError, match=message):
        call()
