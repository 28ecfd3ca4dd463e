import math

import numpy as np
import pytest

from vrmlib.bounds import mean_cover_bound
from vrmlib.complexity import Thresholds
from vrmlib.problems import TwoGaussians


def test_formula():
    bound = mean_cover_bound(200, 3.0, radius=0.1, omega=-0.5, delta=0.1, loss_range=(1, 3))
    assert bound.value == pytest.approx(-0.5 + 0.2 + 2 * math.sqrt((3 + math.log(10)) / 100))
    assert bound.valid


def test_coverage_where_omega_is_negative():
    problem, thresholds, rng = TwoGaussians(), np.linspace(-0.5, 0.5, 21), np.random.default_rng(0)
    risk = problem.threshold_risk(thresholds)
    omega = np.max(risk - problem.threshold_risk(thresholds, 2.0))
    bound = mean_cover_bound(
        2000, Thresholds().log_covering_bound(0.005), radius=0.005, omega=omega
    )
    phis = (problem.threshold_phi(thresholds, *problem.sample(2000, rng), 2.0) for _ in range(50))
    assert max(np.max(risk - phi.mean(axis=1)) for phi in phis) <= bound.value < 0


@pytest.mark.parametrize("n", [10, 10_000])
def test_coverage_of_memorising_class(n):
    # Their gap is 1. They have 2^N patterns, and the two constant ones cover at radius 1/2.
    assert mean_cover_bound(n, n * math.log(2), radius=0, omega=0).value >= 1
    assert mean_cover_bound(n, math.log(2), radius=0.5, omega=0).value >= 1


@pytest.mark.parametrize(("name", "value"), [("radius", -1), ("log_mean_cover", math.nan)])
def test_bad_input_raises(name, value):
    with pytest.raises(ValueError, match=name):
        mean_cover_bound(100, **{"radius": 0.1, "log_mean_cover": 1.0, name: value}, omega=0)
