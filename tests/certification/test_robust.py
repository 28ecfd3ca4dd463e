import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.special import ndtr
from scipy.stats import binom
from sklearn.datasets import load_iris
from sklearn.linear_model import LinearRegression, RidgeClassifier
from sklearn.naive_bayes import GaussianNB

from vrmlib import certify, certify_robust

X, y = load_iris(return_X_y=True)


def two_gaussians(n_samples, rng):
    labels = rng.integers(2, size=n_samples)
    return rng.normal(size=(n_samples, 2)) + np.outer(2 * labels - 1, [1.5, 0]), labels


def robust_risk(linear, radius):
    """A linear classifier is its own vote, and is robust where its margin exceeds the radius."""
    w, b = np.ravel(linear.coef_), linear.intercept_[0]
    return ndtr(radius - (1.5 * w[0] + np.array([b, -b])) / np.linalg.norm(w)).mean()


def test_coverage_of_the_exact_robust_risk():
    rng, misses = np.random.default_rng(0), np.zeros(2)
    for _ in range(25):
        sample = RidgeClassifier(), *two_gaussians(400, rng)
        found = certify_robust(*sample, sigma=0.5, radius=0.5, n_draws=200, random_state=1)
        plain = certify(*sample, random_state=1)
        misses += np.array([found.bound, plain.bound]) < robust_risk(found.model.estimator, 0.5)
    assert misses[0] <= binom.ppf(0.99, 25, 0.05) < misses[1]


def test_bound_approaches_exact_robust_risk():
    data, labels = two_gaussians(4000, np.random.default_rng(0))
    found = certify_robust(RidgeClassifier(), data, labels, sigma=0.5, radius=0.5, random_state=0)
    assert 0 < found.bound - robust_risk(found.model.estimator, 0.5) < 0.05
    assert "within distance 0.5" in found.statement


def test_vote_counts_match_binomial_law():
    data, labels = two_gaussians(100, np.random.default_rng(0))
    options = {"sigma": 2.0, "radius": 0.1, "n_draws": 4000, "random_state": 0}
    vote = certify_robust(RidgeClassifier(), data, labels, **options).model
    chance = ndtr(vote.estimator.decision_function(data) / np.linalg.norm(vote.estimator.coef_) / 2)
    counts = vote.count_votes(data)
    assert (counts.sum(axis=1) == 4000).all()
    z = (counts[:, 1] - 4000 * chance) / np.sqrt(4000 * chance * (1 - chance))
    assert np.mean(z**2) == pytest.approx(1, abs=0.45)


def test_frames_text_labels_and_pickling():
    frame, names = pd.DataFrame(X, columns=list("abcd")), np.array(list("xyz"))[y]
    options = {"sigma": 0.2, "radius": 0.1, "n_draws": 100, "random_state": 0}
    found = pickle.loads(pickle.dumps(certify_robust(GaussianNB(), frame, names, **options)))
    assert found.bound == certify_robust(GaussianNB(), X, y, **options).bound
    assert found.model.score(frame, names) > 1 - found.bound > 0.6


@pytest.mark.parametrize(
    ("changes", "error", "message"),
    [
        ({"sigma": 0}, ValueError, "sigma"),
        ({"radius": -1}, ValueError, "radius"),
        ({"radius": 3}, ValueError, "no row can be shown robust"),
        ({"n_draws": 0}, ValueError, "n_draws"),
        ({"n_draws": 10**8}, ValueError, "Lower n_draws"),
        ({"delta": 0}, ValueError, "delta"),
        ({"estimator": LinearRegression()}, TypeError, "not a classifier"),
        ({"X": sparse.csr_matrix(X)}, ValueError, "dense table"),
        ({"X": np.where(X > 7, np.nan, X)}, ValueError, "dense table"),
        ({"X": [["a"]] * 150}, ValueError, "dense table"),
    ],
)
def test_bad_input_raises(changes, error, message):
    arguments = {"estimator": GaussianNB(), "X": X, "y": y, "sigma": 1, "radius": 1}
    with pytest.raises(error, match=message):
        certify_robust(**arguments | changes)
