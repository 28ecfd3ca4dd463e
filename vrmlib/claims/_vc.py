"""A check of the two VC inequalities in Castro's lecture."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.stats import beta

from vrmlib._checks import FloatArray, Seed, as_generator
from vrmlib.bounds import vc_bound, vc_mean_bound
from vrmlib.claims._finding import Finding, decide
from vrmlib.complexity import Thresholds

_N_REPEATS = 400
_DELTA = 0.05
# The chance that one comparison raises a false alarm.
_ALARM = 1e-6


class Case(NamedTuple):
    """Simulated values of the largest deviation, for one class and sample size."""

    n: int
    log_shatter: float
    deviations: FloatArray


def threshold_deviations(samples: FloatArray) -> FloatArray:
    """Return the largest deviation of 1[x > t] over all t, for each row of uniform points."""
    n = samples.shape[-1]
    # The extremes lie just before or just after a point.
    midway = (np.arange(n) + 0.5) / n
    return np.abs(np.sort(samples) - midway).max(axis=-1) + 0.5 / n


def simulate_cases(rng: np.random.Generator) -> Iterator[Case]:
    """Yield a small class, thresholds, and a large one, every labelling of n / 2 cells."""
    for n in (10, 100, 1000):
        deviations = threshold_deviations(rng.random((_N_REPEATS, n)))
        yield Case(n, Thresholds().log_shatter_coefficient(n), deviations)
        n_cells = n // 2
        shares = rng.multinomial(n, np.full(n_cells, 1 / n_cells), size=_N_REPEATS) / n
        yield Case(n, n_cells * math.log(2), np.abs(shares - 1 / n_cells).sum(axis=1) / 2)


def vc_evidence(cases: list[Case]) -> dict[str, float]:
    """Count the cases in which a confidence interval excludes one of the two inequalities."""
    margin = math.sqrt(-math.log(_ALARM) / (2 * _N_REPEATS))
    violations, tail_ratios, mean_ratios = 0, [], []
    for n, log_shatter, deviations in cases:
        tail = vc_bound(n, log_shatter, delta=_DELTA)
        mean = vc_mean_bound(n, log_shatter)
        misses = int(np.sum(deviations > tail.value))
        if misses > 0 and beta.ppf(_ALARM, misses, _N_REPEATS - misses + 1) > _DELTA:
            violations += 1
        if deviations.mean() - margin > mean.value:
            violations += 1
        tail_ratios.append(np.quantile(deviations, 1 - _DELTA) / tail.value)
        mean_ratios.append(deviations.mean() / mean.value)
    return {
        "cases": len(cases),
        "repeats": _N_REPEATS,
        "violations": violations,
        "largest_quantile_over_bound": float(max(tail_ratios)),
        "largest_mean_over_bound": float(max(mean_ratios)),
    }


def check_vc_inequality(*, random_state: Seed = 0) -> Finding:
    """Simulate the largest deviation of two classes, and compare it with both inequalities."""
    evidence = vc_evidence(list(simulate_cases(as_generator(random_state))))
    tally = f"{evidence['violations']} violations in {evidence['cases']} simulated cases"
    return decide(
        "vc-inequality",
        evidence,
        fails=evidence["violations"] > 0,
        failure=f"There are {tally}.",
        support=f"Proved in Appendix C; {tally}, where the mean gap reaches "
        f"{evidence['largest_mean_over_bound']:.0%} of its bound.",
    )


CHECKS = {"vc-inequality": check_vc_inequality}
