import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vrmlib.bounds import as_printed

THEOREM = {"omega": 0.02, "log_covering_number": math.log(7), "n_samples": 5000, "xi": 0.5}
COROLLARY = {
    "omega": 0.02,
    "log_local_entropy": math.log(7),
    "log_entropy": math.log(900),
    "n_samples": 400,
    "xi": 0.3,
    "dimension": 3,
    "c": 5.0,
}
BOTH = [(as_printed.theorem_8, THEOREM), (as_printed.corollary_9, COROLLARY)]


def test_theorem_8_is_equation_23():
    bound = as_printed.theorem_8(**THEOREM, delta=0.1, a=-1, b=2)
    complexity = math.sqrt(32 * 9 * math.log(7 / 0.05) / 5000)
    assert bound.terms == pytest.approx({"4 omega": 0.08, "complexity": complexity})
    assert bound.value == pytest.approx(0.08 + complexity)
    assert not bound.valid


def test_corollary_9_is_equation_24():
    bound = as_printed.corollary_9(**COROLLARY)
    size = 7 + 5 * math.exp(-400 * 0.09 / 6) * 900
    assert bound.value == pytest.approx(0.08 + math.sqrt(32 / 400 * math.log(size / 0.025)))
    assert not bound.valid


def test_class_of_one_function_stops_being_vacuous_at_119_points():
    def bound(n):
        return as_printed.theorem_8(omega=0, log_covering_number=0, n_samples=n, xi=8)

    assert bound(118).vacuous
    assert not bound(119).vacuous


def test_huge_classes_do_not_overflow():
    huge = {**COROLLARY, "log_entropy": 1e6, "c": 1e300, "n_samples": 10**12, "xi": 1e-4}
    log_size = 1e6 + 300 * math.log(10) - 1e4 / 6
    expected = math.sqrt(32e-12 * (log_size + math.log(40)))
    assert as_printed.corollary_9(**huge).terms["complexity"] == pytest.approx(expected)


@pytest.mark.parametrize(("bound", "arguments"), BOTH)
@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"delta": 0}, "the paper's t.* between 0 and 1"),
        ({"delta": 1}, "the paper's t.* between 0 and 1"),
        ({"a": 1, "b": 1}, "b must be greater than a"),
        ({"a": 2}, "b must be greater than a"),
        ({"b": math.inf}, "b must be a finite"),
        ({"n_samples": 31, "xi": 0.5}, "too small.* = 32"),
        ({"xi": 1e-300}, "too small"),
        ({"n_samples": 100.5}, "n_samples must be an integer"),
        ({"xi": 0}, "xi must be greater"),
        ({"omega": math.nan}, "omega must be a finite"),
        ({"omega": -1.5}, "range of the loss"),
    ],
)
def test_bad_arguments_raise(bound, arguments, change, message):
    with pytest.raises(ValueError, match=message):
        bound(**{**arguments, **change})


@pytest.mark.parametrize("name", ["c", "dimension", "log_entropy", "log_local_entropy"])
def test_corollary_9_refuses_negative_sizes_and_constants(name):
    with pytest.raises(ValueError, match=f"{name} must"):
        as_printed.corollary_9(**{**COROLLARY, name: -1})


@given(n=st.integers(1, 10**9), scale=st.floats(1e-3, 1e3))
def test_smallest_xi_passes_and_the_bound_scales_with_the_loss(n, scale):
    def value(b):
        xi = math.sqrt(8 * b**2 / n)
        arguments = {**THEOREM, "omega": b / 10, "n_samples": n, "xi": xi}
        return as_printed.theorem_8(**arguments, b=b).value

    assert value(scale) == pytest.approx(scale * value(1.0))


@given(log_c=st.floats(-50, 50), log_entropy=st.floats(2, 1e4))
def test_corollary_9_is_never_below_theorem_8_with_the_local_entropy(log_c, log_entropy):
    arguments = {**COROLLARY, "c": math.exp(log_c), "log_entropy": log_entropy}
    floor = as_printed.theorem_8(**{**THEOREM, "n_samples": 400, "xi": 0.3})
    assert as_printed.corollary_9(**arguments).value >= floor.value


def test_theorem_11_is_the_complement_of_equation_29():
    bound = as_printed.theorem_11(tau=0.25, alpha=0.5, c1=3, c2=0.1)
    assert bound.value == pytest.approx(3 * math.exp(-0.2))
    assert bound.vacuous
    assert not bound.valid
    assert as_printed.theorem_11(tau=1e-9, alpha=1e6, c1=3, c2=0.1).value == 0


@pytest.mark.parametrize("name", ["tau", "alpha", "c1", "c2"])
def test_theorem_11_needs_positive_arguments(name):
    with pytest.raises(ValueError, match=f"{name} must be greater than 0"):
        as_printed.theorem_11(**{"tau": 1, "alpha": 1, "c1": 1, "c2": 1, name: 0})


def test_condition_28_matches_the_hyperbolic_cosine_without_overflow():
    left, right = as_printed.condition_28([-1, 1], [4, 1e6], alpha=1, b1=3, b2=2)
    np.testing.assert_allclose(left, [math.log(math.cosh(4)), 1e6 - math.log(2)])
    np.testing.assert_allclose(right, math.log(3) - np.array([4, 2000]))


@pytest.mark.parametrize(("eta2", "t"), [([], [1]), ([np.nan], [1]), ([[1]], [1]), ([1], [0])])
def test_condition_28_refuses_bad_values(eta2, t):
    with pytest.raises(ValueError, match="must be"):
        as_printed.condition_28(eta2, t, alpha=1, b1=1, b2=1)


def test_condition_28_names_the_argument_that_holds_text():
    with pytest.raises(ValueError, match="eta2 must be"):
        as_printed.condition_28(["a"], [1.0], alpha=1, b1=1, b2=1)
