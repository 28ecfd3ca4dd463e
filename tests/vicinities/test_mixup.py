import numpy as np
import pytest
from scipy import sparse, stats
from sklearn.linear_model import Ridge

from vrmlib import Mixup, VicinalRidge, vicinal_risk


@pytest.mark.parametrize("sobol", [False, True])
def test_second_moment_counts_the_row_as_its_own_partner(sobol):
    X = np.array([[0.0], [1.0], [5.0]])
    draws = Mixup(1.0).fit(X).sample(X, None, 50_000, 0, sobol=sobol)
    assert np.mean(draws.X**2) == pytest.approx(64 / 9, rel=0.01)


def test_mixing_weight_is_beta_distributed():
    draws = Mixup(0.4).fit([[0.0]]).sample([[1.0]], None, 5000, 0)
    assert stats.kstest(draws.X[:, 0], stats.beta(0.4, 0.4).cdf).pvalue > 0.001


def test_partners_follow_their_weights():
    X = np.array([[0.0], [1.0], [100.0]])
    draws = Mixup(1.0).fit(X, sample_weight=[1, 3, 0]).sample(X[:1], None, 20_000, 0)
    assert draws.X.max() <= 1
    assert draws.X.mean() == pytest.approx(0.75 / 2, abs=0.01)


def test_classes_are_weighted_by_their_shares_and_never_averaged():
    X, y = np.array([[0.0], [1.0]]), np.array([0, 2])
    draws = Mixup(1.0).fit(X, y).sample(X, y, 100, 0)
    assert set(draws.y) == {0, 2}
    shares = np.where(draws.y == 2, draws.X[:, 0], 1 - draws.X[:, 0])
    np.testing.assert_allclose(100 * draws.weight, shares)


def test_hard_label_is_drawn_with_the_mixing_weight():
    X, y = np.array([[0.0], [1.0]]), np.array(["a", "b"])
    draws = Mixup(1.0).fit(X, y).sample(X, y, 20_000, 0, soft_labels=False)
    slope, intercept = np.polyfit(draws.X[:, 0], draws.y == "b", 1)
    assert (slope, intercept) == pytest.approx((1, 0), abs=0.02)
    assert len(set(draws.weight)) == 1


def test_unmixed_columns_come_from_the_parent_with_the_larger_weight():
    X = np.array([[0.0, 10.0], [1.0, 20.0]])
    draws = Mixup(1.0, columns=[0]).fit(X).sample(X, None, 20_000, 0)
    np.testing.assert_array_equal(draws.X[:, 1], X[draws.origin, 1])
    assert np.abs(draws.X[:, 0] - X[draws.origin, 0]).max() <= 0.5
    assert draws.X[:, 0].var() == pytest.approx(0.25 * 2 / 3, rel=0.02)


@pytest.mark.parametrize("columns", [None, [0, 3]])
@pytest.mark.parametrize("container", [sparse.csr_matrix, sparse.coo_array])
def test_sparse_stays_sparse_and_equals_dense(container, columns):
    X, y = sparse.random(20, 30, density=0.1, rng=0).toarray(), np.arange(20) % 3
    mixed = Mixup(columns=columns).fit(container(X), y).sample(container(X), y, 5, 0).X
    assert sparse.issparse(mixed)
    dense = Mixup(columns=columns).fit(X, y).sample(X, y, 5, 0).X
    np.testing.assert_allclose(mixed.toarray(), dense, atol=1e-15)


def test_mixing_keeps_the_share_of_missing_values():
    X = np.array([[np.nan], [1.0], [2.0], [3.0]])
    draws = Mixup(2.0).fit(X).sample(X, None, 10_000, 0)
    assert np.isnan(draws.X).mean() == pytest.approx(0.25, abs=0.01)


STRATA = np.column_stack([np.random.default_rng(0).normal(size=(30, 2)), np.arange(30) % 3 == 0])


def test_partners_agree_in_the_columns_that_stay_and_follow_their_weights():
    weight, own = np.arange(30.0) % 7, STRATA[:, 2] == 1
    draws = Mixup(1.0).fit(STRATA, sample_weight=weight).sample(STRATA[:1], None, 40_000, 0)
    # The row takes the larger of two uniform shares, so its partner gets a quarter on average.
    partners = np.average(STRATA[own], axis=0, weights=weight[own])
    np.testing.assert_allclose(draws.X.mean(axis=0), 0.75 * STRATA[0] + 0.25 * partners, atol=0.005)


def test_a_row_that_no_partner_agrees_with_is_not_mixed():
    stranger = np.array([[0.5, 0.5, 7.0]])
    draws = Mixup(1.0).fit(STRATA, STRATA[:, 0]).sample(stranger, [2.5], 20, 0)
    np.testing.assert_allclose(np.column_stack([draws.X, draws.y]), [[0.5, 0.5, 7, 2.5]] * 20)


@pytest.mark.parametrize("columns", [None, [0]])
def test_closed_forms_agree_with_draws_within_strata(columns):
    y, weight = STRATA @ [1, -2, 3] + STRATA[:, 0] ** 2, np.arange(30.0) % 4
    mixup = Mixup(2.0, columns).fit(STRATA, y, weight)
    draws = mixup.sample(STRATA, y, 20_000, 0, sample_weight=weight)
    exact = VicinalRidge(mixup, alpha=5).fit(STRATA, y, weight)
    np.testing.assert_allclose(
        exact.coef_, Ridge(5).fit(draws.X, draws.y, draws.weight).coef_, atol=0.01
    )
    rows, targets = np.vstack([STRATA, [0.5, 0.5, 7]]), np.append(y, 1)
    closed, sampled = (
        vicinal_risk(exact, rows, targets, mixup, "squared", method=m, n_draws=4096, random_state=0)
        for m in ("auto", "sample")
    )
    assert closed.exact
    np.testing.assert_allclose(closed.phi, sampled.phi, rtol=0.02)
