"""The bound from fitted models, a vicinity and data."""

import math

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.datasets import load_breast_cancer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.preprocessing import scale
from sklearn.tree import DecisionTreeClassifier

from vrmlib.bounds import mixup_finite_class_bound, omega, omega_v, vicinal_risk_bound
from vrmlib.complexity import ModelFamily
from vrmlib.problems import TablePopulation, TwoGaussians
from vrmlib.vicinities import Dirac, Gaussian, Mixup, UniformBall, Vicinity

PROBLEM = TwoGaussians()
PILOT, (X, y) = PROBLEM.sample(60, 0), PROBLEM.sample(500, 1)
MODELS = [LogisticRegression(class_weight={1: weight}).fit(*PILOT) for weight in (20, 1, 0.05)]
THRESHOLDS = [-model.intercept_[0] / model.coef_[0, 0] for model in MODELS]
FIXED = Gaussian(0.5, relative_to=None)


def expected_value(sigma):
    vicinal, empirical = (PROBLEM.threshold_phi(THRESHOLDS, X, y, s).mean(1) for s in (sigma, 0))
    margins = math.sqrt(math.log(120) / 1000) + 2 * math.sqrt(math.log(40) / 1000)
    return vicinal.min() + (empirical - vicinal).max() + margins


def test_bound_matches_documented_formula():
    bound = vicinal_risk_bound(ModelFamily(MODELS), X, y, FIXED)
    assert bound.value == pytest.approx(expected_value(0.5))
    assert (bound.index, bound.name, bound.valid, bound.vacuous) == (1, "R1", True, False)
    assert bound.model is MODELS[1]


def test_fitted_vicinity_is_refitted_on_pilot():
    bound = vicinal_risk_bound(MODELS, X, y, Gaussian(0.5).fit(X, y), pilot=PILOT)
    assert bound.value == pytest.approx(expected_value(0.5 * PILOT[0].std()))


@pytest.mark.parametrize("vicinity", [Dirac(), Gaussian(0.0)])
def test_no_width_gives_the_classical_bound(vicinity):
    error = 1 - MODELS[1].score(X, y)
    bound = vicinal_risk_bound(MODELS, X, y, vicinity)
    assert bound.value == pytest.approx(error + math.sqrt(math.log(60) / 1000))
    assert vicinal_risk_bound(MODELS, X, y, vicinity, omega=-0.1) == bound


@pytest.mark.parametrize("vicinity", [FIXED, UniformBall(1.0, relative_to=None), Mixup()])
def test_no_vicinity_beats_dirac_unless_omega_is_known(vicinity):
    bound = vicinal_risk_bound(MODELS, X, y, vicinity, random_state=0)
    assert bound.value > vicinal_risk_bound(MODELS, X, y, Dirac()).value


def test_copied_rows_raise_unless_independent():
    twice = np.tile(X, (2, 1)), np.tile(y, 2)
    with pytest.raises(ValueError, match=r"500 of the 1,000 rows repeat.*independent=True"):
        vicinal_risk_bound(MODELS, *twice, FIXED)
    bound = vicinal_risk_bound(MODELS, *twice, FIXED, independent=True)
    assert bound.value < vicinal_risk_bound(MODELS, X, y, FIXED).value


def test_known_omega_replaces_the_estimate_and_its_margin():
    terms = vicinal_risk_bound(MODELS, X, y, FIXED, omega=0.02).terms
    assert terms["omega"] == 0.02
    assert "omega_margin" not in terms


def test_mixup_uses_its_own_bound_unless_pilot_is_given():
    own = vicinal_risk_bound(MODELS, X, y, Mixup(), omega=0.0, random_state=0)
    gap = mixup_finite_class_bound(500, 3, omega=0.0, sampled=True)
    assert own.value == pytest.approx(own.terms["vicinal_risk"] + gap.value)
    assert vicinal_risk_bound(MODELS, X, y, Mixup(), pilot=PILOT, random_state=0).name == "R1"


def test_seed_fixes_the_draws():
    trees = [DecisionTreeClassifier(max_depth=2).fit(*PILOT)]
    first, again, other = (
        vicinal_risk_bound(trees, X, y, FIXED, random_state=s) for s in (0, 0, 1)
    )
    assert first == again != other


@pytest.mark.parametrize("relative_to", ["std", "covariance", "neighbors"])
def test_learned_widths_without_pilot_raise(relative_to):
    vicinity = Gaussian(relative_to=relative_to)
    for given in (vicinity, Gaussian(relative_to=relative_to).fit(X, y)):
        with pytest.raises(ValueError, match="pilot="):
            vicinal_risk_bound(MODELS, X, y, given)
    assert vicinal_risk_bound(MODELS, X, y, vicinity, pilot=PILOT).valid


@pytest.mark.parametrize(
    "pilot",
    [
        (X, y),
        (X[::-1].tolist(), y[::-1].astype(float)),
        (pd.DataFrame(X[:30]), pd.Series(y[:30])),
        (np.r_[PILOT[0], X], np.r_[PILOT[1], y]),
    ],
)
def test_pilot_that_overlaps_the_rows_raises(pilot):
    with pytest.raises(ValueError, match="shares its rows"):
        vicinal_risk_bound(MODELS, X, y, Gaussian(), pilot=pilot)


def test_overlap_is_seen_in_sparse_rows_and_in_rows_with_missing_values():
    gappy = np.c_[X, np.full(len(X), np.nan)]
    for rows in (sparse.csr_matrix(X), gappy):
        with pytest.raises(ValueError, match="shares its rows"):
            vicinal_risk_bound(MODELS, rows, y, Mixup(), pilot=(rows[:50], y[:50]))


def test_overlap_is_seen_in_a_text_column_that_is_numeric_in_the_pilot():
    rows = pd.DataFrame({"x": X[:, 0], "ticket": ["1"] * 499 + ["A1"]})
    with pytest.raises(ValueError, match="shares its rows"):
        vicinal_risk_bound(MODELS, rows, y, Mixup(), pilot=(rows[:50], y[:50]))


@pytest.mark.parametrize("decimals", [0, 1, 2, 3])
def test_chance_repeats_in_discrete_data_are_no_overlap(decimals):
    X_pilot, y_pilot = PROBLEM.sample(500, 2)
    pilot = X_pilot.round(decimals), y_pilot
    assert vicinal_risk_bound(MODELS, X.round(decimals), y, Gaussian(), pilot=pilot).valid


def test_other_losses_need_a_range_and_are_clipped_to_it():
    models = [LinearRegression().fit(*PILOT)]
    with pytest.raises(ValueError, match="bounded loss"):
        vicinal_risk_bound(models, X, y, FIXED, loss="squared")
    bound = vicinal_risk_bound(models, X, y, Dirac(), loss="squared", loss_range=(0, 2))
    clipped = np.minimum((models[0].predict(X) - y) ** 2, 2).mean()
    assert bound.value == pytest.approx(clipped + 2 * math.sqrt(math.log(20) / 1000))


def test_unseen_class_takes_the_cap():
    options = {"loss": "log", "loss_range": (0, 5)}
    unseen = np.r_[7, y[1:]]
    before, after = (vicinal_risk_bound(MODELS[1:2], X, t, Dirac(), **options) for t in (y, unseen))
    first_loss = -np.log(MODELS[1].predict_proba(X[:1])[0, int(y[0] > 0)])
    assert after.value - before.value == pytest.approx((5 - first_loss) / 500)


def test_other_bad_input_raises():
    with pytest.raises(ValueError, match="NaN"):
        vicinal_risk_bound(MODELS, X, y, FIXED, loss=lambda m, X, y: y * np.nan, loss_range=(0, 1))
    with pytest.raises(ValueError, match="clip the 0-1 loss"):
        vicinal_risk_bound(MODELS, X, y, FIXED, loss_range=(0, 0.1))
    with pytest.raises(TypeError, match="not a dict"):
        vicinal_risk_bound({"first": MODELS[0]}, X, y, FIXED)
    with pytest.raises(TypeError, match="pair"):
        vicinal_risk_bound(MODELS, X, y, FIXED, pilot=PILOT[0])
    with pytest.raises(TypeError, match="vicinity must be"):
        vicinal_risk_bound(MODELS, X, y, 0.5)
    with pytest.raises(ValueError, match="delta"):
        vicinal_risk_bound(MODELS, X, y, FIXED, delta=0)


def test_omega_of_the_unclipped_loss_raises():
    rows, labels = load_breast_cancer(return_X_y=True)
    rows = scale(rows)
    models = [LogisticRegression().fit(rows[::5], labels[::5])]
    table, wide = TablePopulation(rows, labels), Gaussian(1.5, relative_to=None)
    draws = {"loss": "log", "n_draws": 16, "random_state": 0}
    given = models, *table.sample(1000, 0), wide
    options = {"loss_range": (0, 1), "independent": True, **draws}
    with pytest.raises(ValueError, match="refute omega"):
        vicinal_risk_bound(*given, omega=omega(models, table, wide, **draws).value, **options)
    clipped = omega(models, table, wide, loss_range=(0, 1), **draws)
    bound = vicinal_risk_bound(*given, omega=clipped, **options)
    losses = -np.log(models[0].predict_proba(rows)[np.arange(len(labels)), labels])
    assert 0 < bound.value - np.minimum(losses, 1).mean() < 0.06


def test_omega_and_the_bound_cover_only_if_they_share_their_pilot():
    table, vicinity = TablePopulation(*PROBLEM.sample(3000, 3)), Gaussian(1.5)
    models, risk = MODELS[1:2], table.risk(MODELS[1])
    of_the_table = omega(models, table, vicinity).value
    outcomes = {"same": [], "other": []}
    for seed in range(60):
        pilot, rows = PROBLEM.sample(4, seed), table.sample(3000, seed)
        for name, bias in [
            ("same", omega(models, table, vicinity, pilot=pilot)),
            ("other", of_the_table),
        ]:
            try:
                bound = vicinal_risk_bound(
                    models, *rows, vicinity, pilot=pilot, omega=bias, independent=True
                )
                outcomes[name].append("covers" if bound.value >= risk else "misses")
            except ValueError:
                outcomes[name].append("refused")
    assert outcomes["same"].count("covers") >= 57
    assert "refused" not in outcomes["same"]
    assert set(outcomes["other"]) == {"refused"}


@pytest.mark.parametrize("vicinity", [FIXED, Mixup(1.0)])
def test_true_omega_passes_and_one_far_too_low_raises(vicinity):
    bias = omega(MODELS, PROBLEM, vicinity).value
    for seed in range(20):
        rows = PROBLEM.sample(200, seed)
        assert vicinal_risk_bound(MODELS, *rows, vicinity, omega=bias, n_draws=2).valid
    with pytest.raises(ValueError, match="refute omega"):
        vicinal_risk_bound(MODELS, *PROBLEM.sample(5000, 0), vicinity, omega=bias - 0.12, n_draws=2)


def test_bound_below_loss_range_raises():
    with pytest.raises(ValueError, match="refute omega"):
        vicinal_risk_bound(MODELS, X[:8], y[:8], FIXED, omega=-1.0)


class Jitter(Vicinity):
    def __init__(self, width=0.5):
        self.width = width

    def perturb(self, X, rng):
        return X + rng.normal(0, self.width, X.shape)


class LearntJitter(Jitter):
    def fit(self, X, y=None, *args, **options):
        self.scale_ = np.std(X)
        return super().fit(X, y, *args, **options)

    def perturb(self, X, rng):
        return X + rng.normal(0, self.width * self.scale_, X.shape)


def test_subclass_works_and_needs_a_pilot_if_it_learns():
    options = {"n_draws": 256, "random_state": 0}
    bound = vicinal_risk_bound(MODELS, X, y, Jitter(), **options)
    assert bound.value == pytest.approx(expected_value(0.5), abs=0.004)
    with pytest.raises(ValueError, match="pilot="):
        vicinal_risk_bound(MODELS, X, y, LearntJitter())
    bound = vicinal_risk_bound(MODELS, X, y, LearntJitter(), pilot=PILOT, **options)
    assert bound.value == pytest.approx(expected_value(0.5 * PILOT[0].std()), abs=0.004)


def test_omega_for_other_arguments_raises():
    table, vicinity = TablePopulation(X, y), Gaussian(0.5)
    log = {"loss": "log", "loss_range": (0, 1), "pilot": PILOT, "n_draws": 2}
    for change, name in [
        ({"pilot": None}, "pilot"),
        ({"pilot": PROBLEM.sample(60, 5)}, "pilot"),
        ({"loss_range": None}, "loss_range"),
        ({"loss": "hinge"}, "loss"),
    ]:
        bias = omega(MODELS, table, vicinity, **log | change)
        with pytest.raises(ValueError, match=f"another {name}\\."):
            vicinal_risk_bound(MODELS, X, y, vicinity, omega=bias, **log)
    with pytest.raises(ValueError, match="Omega_v"):
        vicinal_risk_bound(MODELS, X, y, FIXED, omega=omega_v([[0.0]], [0.1], xi=1))
    with pytest.raises(ValueError, match="Omega of another fit"):
        vicinal_risk_bound(MODELS, X, y, vicinity, omega=0.5, **log)
