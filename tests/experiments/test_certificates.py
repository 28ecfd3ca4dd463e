import numpy as np
import pytest
from scipy.stats import binom
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from vrmlib import certify
from vrmlib.certification import PACBayesClassifier
from vrmlib.experiments import certificates as experiments
from vrmlib.plotting import certificates as plots


@pytest.fixture(scope="module")
def tasks():
    return experiments.load_tasks(["breast cancer", "digits 3 vs 8"])


def test_mean_certificates_over_twenty_seeds(tasks):
    model = make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000))
    for X, y in tasks.values():
        held_out = [certify(model, X, y, random_state=s) for s in range(20)]
        gibbs = [PACBayesClassifier(random_state=s).fit(X, y).certificate_ for s in range(20)]
        assert np.mean([certificate.bound for certificate in held_out]) <= 0.06
        assert np.mean([certificate.bound for certificate in gibbs]) <= 0.09


def test_per_class_coverage_catches_its_control(tasks):
    X, y = tasks["breast cancer"]
    model = LogisticRegression().fit(X[:, :1], y)
    runs = experiments.per_class_coverage(model, X[:, :1], y, 200, n_repeats=60, random_state=0)
    plain, grouped, void = runs["misses"]
    assert max(plain, grouped) <= binom.ppf(0.99, 60, 0.05) < void


def test_excess_loss_bound_of_a_perfect_prior_matches_closed_form():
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


def test_both_kinds_of_noise_err_equally_often():
    w, x = np.array([1.0, 0.0]), np.array([3.0, 4.0])
    draws = experiments.noise_two_ways(w, x, n_draws=200_000, random_state=0)
    titles = [axes.get_title() for axes in plots.weights_or_inputs(w, x, *draws).axes]
    rates = [float(title.split()[2].rstrip("%")) for title in titles]
    assert rates == pytest.approx([27.43, 27.43], abs=0.4)


def test_the_marked_binomial_tail_is_delta():
    marked = plots.binomial_tail(5, 100, 0.102253377643).axes[0].containers[0]
    assert sum(bar.get_height() for bar in marked) == pytest.approx(0.05)
