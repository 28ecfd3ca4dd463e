import numpy as np
import pytest
from scipy.stats import binom

from vrmlib import certify
from vrmlib.certification import PACBayesClassifier
from vrmlib.experiments import certificates as experiments
from vrmlib.plotting import certificates as plots


@pytest.fixture(scope="module")
def tasks():
    return experiments.load_tasks(["breast cancer", "digits 3 vs 8"])


def test_mean_certificates_over_twenty_seeds(tasks):
    for X, y in tasks.values():
        held_out = [certify(experiments._logistic(), X, y, random_state=s) for s in range(20)]
        gibbs = [PACBayesClassifier(random_state=s).fit(X, y).certificate_ for s in range(20)]
        assert np.mean([certificate.bound for certificate in held_out]) <= 0.06
        assert np.mean([certificate.bound for certificate in gibbs]) <= 0.09


def test_the_default_inequality_is_the_tightest_tried(tasks):
    means = experiments.compare_methods(tasks, n_seeds=2, random_state=0).groupby("table").mean()
    assert (means["held-out"] < means["Catoni"]).all()
    assert (means["Catoni"] < means[["kl", "excess loss"]].min(axis=1)).all()


def test_excess_loss_bound_of_a_faultless_prior():
    y = np.arange(400) % 2
    bound = experiments.excess_loss_bound(y[:, None].astype(float), y, np.arange(200))
    prior_risk = 1 - 0.025 ** (1 / 200)
    new_mistakes = 1 - (0.0125 / (2 * 8 * 200**0.5)) ** (1 / 200)
    assert bound == pytest.approx(prior_risk + new_mistakes, abs=1e-5)


def test_coverage_on_a_resampled_table(tasks):
    # A large delta gives the test power with few samples.
    X, y = tasks["breast cancer"]
    runs = experiments.resample_table(X[:120], y[:120], n_repeats=70, delta=0.2, random_state=0)
    misses = runs.groupby("method")["miss"].sum()
    assert max(misses["held-out"], misses["PAC-Bayes"]) <= binom.ppf(0.99, 70, 0.2)
    assert misses["no margin"] > binom.ppf(0.99, 70, 0.2)
    assert (
        plots.coverage(runs).axes[0].get_title() == f"held-out: {misses['held-out']} of 70 missed"
    )


def test_only_a_leak_certifies_noise(tasks):
    shuffled = experiments.shuffle_labels(tasks["breast cancer"][0], n_seeds=4, random_state=0)
    leak = experiments.leak_by_selection(200, 1000, n_seeds=4, random_state=0)
    assert shuffled.mean().min() > 0.5
    assert leak["before"].mean() < 0.45 < 0.5 < leak["inside"].mean()


def test_certificates_lie_between_test_error_and_guessing(tasks):
    runs = experiments.against_test_error(tasks, n_seeds=2, random_state=0)
    means = runs.groupby("table", as_index=False).mean()
    for bound, error in [("held-out bound", "test error"), ("PAC-Bayes bound", "Gibbs test error")]:
        assert means[bound].between(means[error], means["smaller class"]).all()
    labels = plots.bounds_and_errors(means).axes[0].get_yticklabels()
    assert [label.get_text() for label in labels] == list(tasks)


def test_both_kinds_of_noise_err_equally_often():
    w, x = np.array([1.0, 0.0]), np.array([3.0, 4.0])
    draws = experiments.noise_two_ways(w, x, n_draws=200_000, random_state=0)
    titles = [axes.get_title() for axes in plots.weights_or_inputs(w, x, *draws).axes]
    rates = [float(title.split()[2].rstrip("%")) for title in titles]
    assert rates == pytest.approx([27.43, 27.43], abs=0.4)


def test_the_marked_binomial_tail_is_delta():
    marked = plots.binomial_tail(5, 100, 0.102253377643).axes[0].containers[0]
    assert sum(bar.get_height() for bar in marked) == pytest.approx(0.05)
