"""The problems with exact suprema, against point-by-point computation."""

import itertools

import numpy as np
import pytest
from scipy.integrate import quad
from scipy.stats import beta

from vrmlib.complexity import rademacher_complexity
from vrmlib.problems import LookupTables, RoundedThresholds, TwoGaussians

SMALL = RoundedThresholds(n_cells=8)
EDGES = np.r_[-1e9, np.arange(-3.0, 4.0), 1e9]


def points_of(counts):
    labels, cells = np.unravel_index(
        np.repeat(np.arange(counts.size), counts.ravel()), counts.shape
    )
    return (cells - 3.5)[:, None], 2 * labels - 1


def test_rounding_leaves_the_true_risks_alone():
    assert SMALL.risks(SMALL.masses) == pytest.approx(TwoGaussians().threshold_risk(EDGES))


@pytest.mark.parametrize("sigma", [0.0, 0.7])
def test_threshold_trials_agree_with_the_points(sigma):
    trials = SMALL.trials(9, sigma=sigma, n_repeats=4, random_state=0)
    true = TwoGaussians().threshold_risk(EDGES)
    for index, counts in enumerate(SMALL.counts(9, n_repeats=4, random_state=0)):
        phi, losses = (
            TwoGaussians().threshold_phi(EDGES, *points_of(counts), s) for s in (sigma, 0)
        )
        assert trials.gap[index] == pytest.approx((true - phi.mean(1)).max())
        assert trials.empirical_omega[index] == pytest.approx((losses - phi).mean(1).max())
        assert trials.vicinal_risk[index] == pytest.approx(phi.mean(1).min())
        assert trials.risk[index] == pytest.approx(true[phi.mean(1).argmin()])
    many = SMALL.rademacher(np.tile(counts, (2000, 1, 1)), sigma=sigma, random_state=0)
    assert many.mean() == pytest.approx(rademacher_complexity(phi).value, abs=0.004)


def test_draws_follow_the_vicinity():
    counts = SMALL.counts(10**7, n_repeats=1, random_state=0)
    draws = SMALL.draw(counts, sigma=1.0, random_state=1)
    assert draws.sum() == 10**7
    assert draws / 1e7 == pytest.approx(counts @ SMALL.kernel(1.0) / 1e7, abs=1e-3)


@pytest.mark.parametrize("alpha", [0.3, 2.0])
def test_mixup_risks_agree_with_mixing_every_pair(alpha):
    counts = SMALL.counts(12, n_repeats=1, random_state=0)[0]
    X, y = points_of(counts)
    share = beta.ppf((np.arange(4000) + 0.5) / 4000, alpha, alpha)[:, None, None]
    mixed = share * X + (1 - share) * X.T
    expected = [
        np.mean(share * (guess != y[:, None]) + (1 - share) * (guess != y))
        for guess in (np.where(mixed > edge, 1, -1) for edge in EDGES)
    ]
    assert SMALL.mixup_risks(counts / 12, alpha) == pytest.approx(expected, abs=3e-4)


@pytest.mark.parametrize("n_cycles", [1, 2])
def test_lookup_tables_agree_with_listing_every_table(n_cycles):
    cells, n = 7, 5
    means = np.array(
        [
            quad(lambda x: 0.8 * np.sin(2 * np.pi * n_cycles * x + 1), c / 7, (c + 1) / 7)[0] * 7
            for c in range(7)
        ]
    )
    tables = np.array(list(itertools.product([-1, 1], repeat=cells)))
    weights = {step: np.exp(-(step**2) / 2) for step in range(-4, 5)}
    smoothed = sum(w * np.roll(tables, step, axis=1) for step, w in weights.items())
    smoothed /= sum(weights.values())
    true = (1 - tables @ means / cells) / 2

    rng, repeats = np.random.default_rng(1), 8000
    x = rng.integers(cells, size=(repeats, n))
    y = np.where(rng.random(x.shape) < (1 + means[x]) / 2, 1, -1)
    phi, losses = (1 - y * smoothed[:, x]) / 2, (1 - y * tables[:, x]) / 2
    signs, vicinal = rng.choice([-1, 1], size=x.shape), phi.mean(axis=2)
    expected = {
        "gap": (true[:, None] - vicinal).max(axis=0),
        "empirical_omega": (losses - phi).mean(axis=2).max(axis=0),
        "rademacher": (signs * (phi - 0.5)).mean(axis=2).max(axis=0),
        "vicinal_risk": vicinal.min(axis=0),
        "risk": true[vicinal.argmin(axis=0)],
    }
    problem = LookupTables(cells, n_cycles)
    trials = problem.trials(n, sigma=1.0, n_repeats=repeats, random_state=0)
    assert problem.n_functions == len(tables)
    assert trials.omega == pytest.approx((true - (1 - smoothed @ means / cells) / 2).max())
    for name, values in expected.items():
        five_errors = 5 * values.std() * (2 / repeats) ** 0.5
        assert getattr(trials, name).mean() == pytest.approx(values.mean(), abs=five_errors)


@pytest.mark.parametrize("problem", [SMALL, LookupTables(12)])
def test_bad_settings_raise(problem):
    with pytest.raises(ValueError, match="sigma"):
        problem.trials(10, sigma=-1, n_repeats=1)
    with pytest.raises(ValueError, match="n_samples"):
        problem.trials(0, sigma=1, n_repeats=1)
