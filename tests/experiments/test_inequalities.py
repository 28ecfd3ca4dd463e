import numpy as np
import pytest
from scipy import integrate, stats
from scipy.stats import ks_2samp, kstwo

from vrmlib.bounds import vc_bound
from vrmlib.complexity import Thresholds
from vrmlib.experiments import inequalities as experiments
from vrmlib.plotting import appendices as plots

N, N_REPEATS = 500, 2000
# By the DKW inequality a simulated tail is this close everywhere, but for 1 run in 10,000.
NOISE = np.sqrt(np.log(2e4) / (2 * N_REPEATS))


def drawn(axes):
    return {line.get_label(): np.asarray(line.get_ydata()) for line in axes.lines}


def test_symmetrization_covers_a_biased_vicinity():
    sides = experiments.symmetrization_sides([0.2, 0.3], p=0.1, flip=0.3, n=200)
    lines = drawn(plots.symmetrization({"wide": sides}, smallest_level=0.2).axes[0])
    assert lines["exact"] == pytest.approx([1, 0], abs=1e-4)
    assert (lines["exact"] <= lines["bound"]).all()


def test_only_the_printed_lemma_14_dips_below_the_truth():
    lines = drawn(plots.hoeffding(experiments.hoeffding_sides(p=0.5, n=10), mean=5).axes[0])
    assert (lines["exact"] <= lines["repaired"]).all()
    assert (lines["exact"] > lines["as printed"]).any()


def test_the_exact_dkw_tail_against_simulation():
    samples = np.sort(np.random.default_rng(0).random((20_000, 10)))
    steps = np.arange(11) / 10
    gaps = np.maximum(steps[1:] - samples, samples - steps[:-1]).max(axis=1)
    lines = drawn(plots.dkw(samples[0], experiments.dkw_sides([0.3], n=10), band=0.3).axes[1])
    assert lines["exact"][0] == pytest.approx(np.mean(gaps > 0.3), abs=0.012)


def test_the_two_laws_of_lemma_16_against_quadrature():
    def transform(cdf):
        return integrate.quad(lambda xi: 2 * np.exp(-2 * xi) * cdf(xi), 0, 30)[0]

    levy = transform(lambda xi: experiments.levy_small_values([xi])["exact"][0])
    assert levy == pytest.approx(np.exp(-np.sqrt(2)))
    figure = plots.small_values(
        experiments.levy_small_values([1.0]), experiments.reciprocal_laplace([2.0])
    )
    assert drawn(figure.axes[1])["exact"][0] == pytest.approx(transform(stats.invweibull(1).cdf))


@pytest.fixture(scope="module")
def tails():
    return experiments.vc_proof_tails(N, N_REPEATS, random_state=0)


def test_simulated_tails_match_their_exact_laws(tails):
    near = tails.iloc[:60:6]
    np.testing.assert_allclose(near["deviation"], kstwo.sf(near.index, N), atol=NOISE)
    np.testing.assert_allclose(tails["one_pattern"], tails["one_pattern_exact"], atol=NOISE)
    # A sample shifted by 24.5 places is 25 away, and level 48.5 asks for a gap above 24.25.
    exact = ks_2samp(np.arange(N), np.arange(N) + 24.5, method="exact").pvalue
    assert tails.iloc[48][["ghost", "swapped"]].tolist() == pytest.approx([exact] * 2, abs=NOISE)


def test_signed_sums_equal_the_librarys_supremum():
    x, weights = np.random.default_rng(0).normal(size=(2, 1, 30))
    expected = Thresholds().supremum(x[0], None, np.vstack([weights, -weights])).max()
    assert experiments._largest_upper_sum(x, weights)[0] == pytest.approx(expected)


def test_each_step_loosens_the_bound_and_the_last_is_the_theorem(tails):
    guaranteed = experiments.price_of_each_step(tails, 0.05)["Deviation guaranteed"]
    assert guaranteed.is_monotonic_increasing
    assert guaranteed.iloc[-1] == pytest.approx(vc_bound(N, np.log(N + 1)).value, abs=1 / N)


def test_the_true_deviation_has_its_known_mean_and_quantile():
    row = experiments.vc_bounds_against_truth([100], N_REPEATS, 0.05, random_state=0).loc[100]
    assert row["mean"] == pytest.approx(0.0852, abs=0.003)
    assert row["quantile"] == pytest.approx(row["exact_quantile"], abs=0.01)
