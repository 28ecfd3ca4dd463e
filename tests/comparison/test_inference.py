"""The standard error of a gain, against closed forms and simulation."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics
from sklearn.linear_model import Ridge

from vrmlib._setup.resolve import resolve_setup
from vrmlib.comparison._fold import Fold
from vrmlib.comparison._inference import PairedTest, Score
from vrmlib.comparison._scoring import Scoring, cost_of_an_error, resolve_scoring
from vrmlib.comparison._splits import Split, Splitter, outer_splits


def score_of(row_scores, blocks):
    effects = np.bincount(blocks, row_scores - row_scores.mean()) / len(row_scores)
    return Score(row_scores.mean(), np.bincount(blocks) / len(blocks), effects)


def paired(gains, n_repeats=2, cv=None, groups=None, by_blocks=True, n_vicinities=1):
    """Return the test against a baseline of zero, and the scores of a method with these gains."""
    setup = resolve_setup("ridge", gains[:, None], gains, groups=groups, independent=True)
    splits, splitter, _ = outer_splits(cv, setup, n_repeats, np.random.default_rng(0))
    scores = [score_of(gains[rows], splitter.blocks(rows)) for _, rows in splits]
    zeros = [score_of(0 * gains[rows], splitter.blocks(rows)) for _, rows in splits]
    test = PairedTest.from_splits(splits, zeros, n_vicinities, by_blocks=by_blocks, error_cost=0.0)
    return test, scores


GAINS = np.random.default_rng(0).normal(size=200)


@pytest.mark.parametrize(("repeats", "allowance"), [(1, 1.5), (2, 1), (3, 1)])
def test_on_rows_it_is_the_paired_t_test_however_often_the_folds_repeat(repeats, allowance):
    test, scores = paired(GAINS, repeats, n_vicinities=3)
    assert test.gain(scores) == pytest.approx((GAINS.mean(), stats.sem(GAINS) * allowance**0.5))
    assert 3 * stats.t.sf(test.critical_value, 199) == pytest.approx(0.05)
    assert stats.nct.sf(test.critical_value, 199, test.detectable_gain(1.0)) == pytest.approx(
        0.8, abs=0.01
    )


def test_copies_of_a_row_in_one_group_add_nothing():
    groups = np.arange(200) // 5
    test, scores = paired(GAINS[groups], groups=groups)
    assert (test.gain(scores)[1], test.degrees_of_freedom) == pytest.approx(
        (stats.sem(GAINS[:40]), 39)
    )


def test_in_time_order_the_level_holds_for_gains_that_drift():
    noise = np.random.default_rng(0).normal(size=(300, 249))
    rejected = []
    for each in noise:
        test, scores = paired(np.convolve(each, np.ones(10), "valid"), cv="time")
        gain, stderr = test.gain(scores)
        rejected.append(gain > test.critical_value * stderr)
    assert 0.005 < np.mean(rejected) < 0.07


def test_the_fallback_is_nadeau_and_bengios():
    test, scores = paired(GAINS, by_blocks=False)
    expected = stats.sem([each.value for each in scores]) * np.sqrt(1 + 10 * 40 / 160)
    assert (test.gain(scores)[1], test.degrees_of_freedom) == pytest.approx((expected, 9))


@pytest.mark.parametrize("name", ["neg_mean_absolute_error", "neg_mean_squared_error", "r2"])
def test_the_jackknife_on_scikit_learns_scorer_agrees_with_the_scores_of_rows(name):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(2000, 2))
    y = X[:, 0] + rng.normal(size=2000)
    split = Split(*np.split(np.arange(2000), [100]))
    fold = Fold(resolve_setup("ridge", X, y), [], split, seed=0)
    model = Ridge().fit(X[split.train], y[split.train])
    # So few groups are not pooled for the jackknife.
    splitter = Splitter(None, groups=(np.arange(2000) - 100) % 6)
    ours = fold.score_by_block(model, resolve_scoring(name, "regression", y), splitter)
    theirs = fold.score_by_block(model, Scoring("", metrics.get_scorer(name)), splitter)
    assert ours.value == pytest.approx(theirs.value)
    np.testing.assert_allclose(ours.effects, theirs.effects, atol=0.05 * ours.effects.std())


@settings(max_examples=50)
@given(st.lists(st.integers(1, 30), min_size=8, max_size=20), st.integers(0, 99))
def test_rows_of_one_time_stay_on_one_side_in_any_order(sizes, seed):
    rng = np.random.default_rng(seed)
    times = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    splitter = Splitter(None, times=times)
    for train, test in splitter.split(np.arange(len(times)), 5, rng):
        assert times[train].max() < times[test].min()
        assert len(test) == np.isin(times, times[test]).sum()
        assert len({*zip(times[test], splitter.blocks(test), strict=True)}) == len({*times[test]})


@pytest.mark.parametrize(
    ("name", "cost"),
    [
        ("f1", 1 - 38 / 39),
        ("recall", 1 / 20),
        ("balanced_accuracy", 1 / 40),
        ("roc_auc", 1 / 40),
        ("neg_log_loss", 0),
    ],
)
def test_the_cost_of_one_error(name, cost):
    y = np.repeat(["sick", "well"], [20, 30])
    scoring = resolve_scoring(name, "classification", y)
    assert cost_of_an_error(scoring, np.zeros((50, 1)), y) == pytest.approx(cost)
