from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom
from sklearn.linear_model import RidgeClassifier
from sklearn.metrics import get_scorer
from sklearn.neighbors import KNeighborsClassifier

from vrmlib import PACBayesClassifier, certify, certify_margin, certify_robust
from vrmlib.bounds import betting_bound

rng = np.random.default_rng(0)
ORIGINALS, COINS = rng.normal(size=(100, 80)), rng.integers(2, size=100)
groups = np.repeat(np.arange(100), 5)
X, y = ORIGINALS[groups], COINS[groups]


def pac_bayes(X, y, *, groups=None, **options):
    return PACBayesClassifier(**options).fit(X, y, groups=groups).certificate_


CERTIFIERS = {
    "held-out": partial(certify, KNeighborsClassifier(1)),
    "PAC-Bayes": pac_bayes,
    "margin": partial(certify_margin, RidgeClassifier(), holdout=0.4),
    "vicinal": partial(certify_margin, "vicinal", holdout=0.5),
    "robust": partial(certify_robust, KNeighborsClassifier(1), sigma=0.1, radius=0, n_draws=20),
}


@pytest.mark.parametrize("make", CERTIFIERS.values(), ids=CERTIFIERS)
def test_copied_rows_raise_and_groups_give_a_valid_bound(make):
    with pytest.raises(ValueError, match=r"400 of the 500 rows repeat.*groups.*independent=True"):
        make(X, y, random_state=0)
    assert make(X, y, independent=True, random_state=0).bound < 0.5
    certificate = make(X, y, groups=groups, random_state=0)
    assert certificate.bound > 0.5
    assert "all groups, old and new, are independent" in certificate.statement


@pytest.mark.parametrize("make", CERTIFIERS.values(), ids=CERTIFIERS)
def test_groups_of_one_row_change_nothing(make):
    plain = make(ORIGINALS, COINS, random_state=0)
    named = make(ORIGINALS, COINS, groups=[f"id{-i}" for i in range(100)], random_state=0)
    assert (named.bound, named.statement) == (plain.bound, plain.statement)


@pytest.mark.parametrize("make", CERTIFIERS.values(), ids=CERTIFIERS)
def test_certified_model_works_with_scorers(make):
    labels = ORIGINALS[:, 0] > 0
    model = make(ORIGINALS[:, :2], labels, random_state=0).model
    assert get_scorer("balanced_accuracy")(model, ORIGINALS[:, :2], labels) > 0.7


def test_coverage_with_independent_equal_rows():
    # The blank rows, 40% of all, have coins for labels, and the others are easy. The risk is 0.2
    # or more, and grouping the equal rows would certify far less.
    rng, misses = np.random.default_rng(0), 0
    for _ in range(40):
        data, is_blank = rng.normal(size=(400, 3)), rng.random(400) < 0.4
        data[is_blank] = 0
        labels = np.where(is_blank, rng.random(400) < 0.5, data[:, 0] > 0)
        with pytest.raises(ValueError, match="rows repeat"):
            certify(RidgeClassifier(), data, labels, random_state=0)
        found = certify(RidgeClassifier(), data, labels, independent=True, random_state=rng)
        misses += found.bound < 0.2
    assert misses <= binom.ppf(0.99, 40, 0.05)


@pytest.mark.parametrize("name", ["PAC-Bayes", "vicinal"])
def test_copies_within_groups_leave_bound_unchanged(name):
    make, labels = CERTIFIERS[name], ORIGINALS[:, 0] > 0
    plain = make(ORIGINALS[:, :3], labels, random_state=0)
    copies = np.append(np.arange(100), np.repeat(plain.rows[:20], 7))
    padded = make(ORIGINALS[copies, :3], labels[copies], groups=copies, random_state=0)
    assert padded.bound == pytest.approx(plain.bound, rel=1e-4)


def test_group_stays_on_one_side_and_counts_once():
    ids = np.random.default_rng(1).integers(30, size=100)
    certificate = certify(RidgeClassifier(), ORIGINALS, COINS, groups=ids, random_state=0)
    rows = certificate.rows
    assert not set(ids[rows]) & set(np.delete(ids, rows))
    errors = pd.Series(certificate.model.predict(ORIGINALS[rows]) != COINS[rows])
    means = errors.groupby(ids[rows]).mean()
    assert certificate.empirical_risk == pytest.approx(means.mean())
    assert certificate.bound == pytest.approx(betting_bound(means).value)


def test_coverage_on_subjects_measured_many_times():
    # The rows differ slightly, so no check could see that they are dependent. The risk is 1/2.
    rng, misses = np.random.default_rng(0), np.zeros(2)
    for _ in range(30):
        data = rng.normal(size=(100, 3))[groups] + 0.01 * rng.normal(size=(500, 3))
        labels = rng.integers(2, size=100)[groups]
        for i, given in enumerate([groups, None]):
            misses[i] += (
                CERTIFIERS["held-out"](data, labels, groups=given, random_state=0).bound < 0.5
            )
    assert misses[0] <= binom.ppf(0.99, 30, 0.05) < misses[1]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (groups[1:], "one entry for each"),
        ("patient", "one entry for each"),
        (np.where(groups == 3, np.nan, groups), "5 missing"),
        (groups % 9, "Too few groups"),
    ],
)
def test_bad_groups_raise(given, message):
    with pytest.raises(ValueError, match=message):
        certify(RidgeClassifier(), X, y, groups=given)
