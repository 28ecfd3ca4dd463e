"""The standard error of a gain, against closed forms and simulation."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics
from sklearn.linear_model import Ridge

from vrmlib.comparison._fold import Fold, Measured, Noise
from vrmlib.comparison._inference import PairedTest
from vrmlib.comparison._planning import check_data
from vrmlib.comparison._scoring import Scoring, resolve_scoring
from vrmlib.comparison._splits import Splitter, outer_splits


def measured(scores, parts):
    effects = np.bincount(parts, scores - scores.mean()) / len(scores)
    return Measured(scores.mean(), np.bincount(parts) / len(parts), effects)


def paired(gains, splitter, repeats=2, cv=None, by_parts=True, n_vicinities=1):
    rng = np.random.default_rng(0)
    splits, splitter, _ = outer_splits(cv, gains, gains, splitter, repeats, rng)
    one, other = (
        [measured(g[t], splitter.parts(t)) for _, t in splits] for g in (gains, 0 * gains)
    )
    test = PairedTest.of(splits, other, n_vicinities, by_parts=by_parts, step=0.0)
    return test, one


GAINS = np.random.default_rng(0).normal(size=200)


@pytest.mark.parametrize(("repeats", "allowance"), [(1, 1.5), (2, 1), (3, 1)])
def test_on_rows_it_is_the_paired_t_test_however_often_the_folds_repeat(repeats, allowance):
    test, scores = paired(GAINS, Splitter(None), repeats, n_vicinities=3)
    assert test.gain(scores) == pytest.approx((GAINS.mean(), stats.sem(GAINS) * allowance**0.5))
    assert 3 * stats.t.sf(test.critical, 199) == pytest.approx(0.05)
    assert stats.nct.sf(test.critical, 199, test.detectable(1.0)) == pytest.approx(0.8, abs=0.01)


def test_copies_of_a_row_in_one_group_add_nothing():
    groups = np.arange(200) // 5
    test, scores = paired(GAINS[groups], Splitter(None, groups))
    assert (test.gain(scores)[1], test.degrees) == pytest.approx((stats.sem(GAINS[:40]), 39))


def test_in_time_order_the_level_holds_for_gains_that_drift():
    noise = np.random.default_rng(0).normal(size=(300, 249))
    rejected = []
    for each in noise:
        test, scores = paired(np.convolve(each, np.ones(10), "valid"), Splitter(None), cv="time")
        gain, stderr = test.gain(scores)
        rejected.append(gain > test.critical * stderr)
    assert 0.005 < np.mean(rejected) < 0.07


def test_the_fallback_is_nadeau_and_bengios():
    test, scores = paired(GAINS, Splitter(None), by_parts=False)
    expected = stats.sem([each.value for each in scores]) * np.sqrt(1 + 10 * 40 / 160)
    assert (test.gain(scores)[1], test.degrees) == pytest.approx((expected, 9))


@pytest.mark.parametrize("name", ["neg_mean_absolute_error", "neg_mean_squared_error", "r2"])
def test_the_jackknife_on_scikit_learns_scorer_agrees_with_the_scores_of_rows(name):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(2000, 2))
    y, (train, test) = X[:, 0] + rng.normal(size=2000), np.split(np.arange(2000), [100])
    fold = Fold(check_data(X, y, "regression", None), [], train, test, 0)
    model, parts = Ridge().fit(X[train], y[train]), np.arange(1900) % 8
    ours, theirs = (
        fold.measure(model, scoring, Noise(), parts, parts)
        for scoring in (
            resolve_scoring(name, "regression", y),
            Scoring("", metrics.get_scorer(name)),
        )
    )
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
        assert len({*zip(times[test], splitter.parts(test), strict=True)}) == len({*times[test]})
