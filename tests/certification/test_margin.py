import itertools
import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.optimize import brentq
from scipy.special import ndtr, rel_entr
from scipy.stats import binom
from sklearn.datasets import load_breast_cancer, load_iris
from sklearn.linear_model import LinearRegression, LogisticRegression, RidgeClassifier
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, LinearSVC
from sklearn.tree import DecisionTreeClassifier

from vrmlib import Gaussian, VicinalClassifier, VicinalLogisticRegression, certify_margin
from vrmlib.bounds import margin_bound
from vrmlib.certification import _margin
from vrmlib.datasets import load_dataset

X, y = load_breast_cancer(return_X_y=True)
Z = StandardScaler().fit_transform(X[:, :6])


def scaled(model):
    return make_pipeline(StandardScaler(), model)


def r11(q, divergence, shift, n, k):
    budget = (divergence + np.log(2 * k * n**0.5 / 0.05)) / n

    def excess(p):
        return rel_entr(q, p) + rel_entr(1 - q, 1 - p) - budget

    return brentq(excess, q, 1 - 1e-12) / ndtr(shift) if excess(1 - 1e-12) > 0 else 1.0


def in_explicit_features(features, weights, intercepts, rows, ridge, variances):
    """R11 with the whitening written out as a matrix; ``weights`` holds the first and final fit."""
    size = np.mean(np.sum(np.delete(features, rows, axis=0) ** 2, axis=1))
    constant = np.sqrt(size / 16)
    features = np.column_stack([features, np.full(len(features), constant)])
    seen = np.delete(features, rows, axis=0)
    moments, axes = np.linalg.eigh(seen.T @ seen / len(seen))
    stretch = np.sqrt(moments + ridge * size)
    white = features[rows] @ axes / stretch
    pair = np.column_stack([weights, intercepts / constant]) @ axes * stretch
    first, final = pair / np.linalg.norm(pair, axis=1, keepdims=True)
    margins = (2 * y[rows] - 1) * (white @ final) / np.linalg.norm(white, axis=1)
    bounds = []
    for length, shift in itertools.product(2 ** np.arange(0, 8.5, 1 / 8), (0.5, 1, 1.5, 2)):
        divergence = min(
            np.sum((length * final - 2**j * first) ** 2 / v + 1 / v - 1 + np.log(v)) / 2
            for j, v in itertools.product(range(8), variances)
        )
        q = ndtr(shift - length * margins).mean()
        bounds.append(r11(q, divergence, shift, len(rows), 2 * 4 * 8 * len(variances)))
    return min(bounds)


def test_linear_bound_can_be_recomputed_from_the_theorem():
    data = Z * np.arange(1, 7) + 3
    certificate = certify_margin(RidgeClassifier(), data, y, random_state=0)
    rows = certificate.rows
    seen = np.delete(data, rows, axis=0)
    fits = [RidgeClassifier().fit(seen, np.delete(y, rows)), RidgeClassifier().fit(data, y)]
    np.testing.assert_allclose(certificate.model.coef_, fits[1].coef_)
    weights = np.array([fit.coef_.ravel() for fit in fits])
    intercepts = np.ravel([fit.intercept_ for fit in fits]) + weights @ seen.mean(axis=0)
    centred, variances = data - seen.mean(axis=0), (1, 2, 4, 8, 16)
    expected = min(
        in_explicit_features(centred / scale, weights * scale, intercepts, rows, ridge, variances)
        for scale, ridge in [(seen.std(axis=0), 1 / 300), (1, 1 / 30)]
    )
    assert certificate.bound == pytest.approx(expected, rel=1e-6)
    assert certificate.empirical_risk == pytest.approx(1 - fits[1].score(data[rows], y[rows]))
    assert "as fitted on all 569 rows" in certificate.statement


def test_rbf_bound_can_be_recomputed_in_explicit_features():
    data = Z[:200]
    certificate = certify_margin(SVC(tol=1e-9), data, y[:200], random_state=0)
    others = np.delete(np.arange(200), certificate.rows)
    gamma = 1 / (6 * data[others].var())
    assert certificate.model.gamma == pytest.approx(gamma)
    values, vectors = np.linalg.eigh(rbf_kernel(data, gamma=gamma))
    features = vectors * np.sqrt(values.clip(0))
    first, final = SVC(tol=1e-9).fit(data[others], y[others]), certificate.model
    weights = [
        first.dual_coef_[0] @ features[others[first.support_]],
        final.dual_coef_[0] @ features[final.support_],
    ]
    intercepts = np.append(first.intercept_, final.intercept_)
    expected = min(
        in_explicit_features(features, weights, intercepts, certificate.rows, ridge, [1])
        for ridge in (1 / 300, 1 / 30)
    )
    assert certificate.bound == pytest.approx(expected, rel=1e-5)
    assert expected < 1


@pytest.mark.parametrize(
    ("estimator", "target"), [(scaled(SVC(kernel="linear")), 0.22), ("vicinal", 0.14)]
)
def test_mean_bound_on_breast_cancer_is_tight(estimator, target):
    bounds = [certify_margin(estimator, X, y, random_state=seed).bound for seed in range(20)]
    assert np.mean(bounds) <= target


def test_bound_is_tight_in_high_dimensions():
    mnist = load_dataset("mnist")
    keep = mnist.y < 2
    assert certify_margin("vicinal", mnist.X[keep], mnist.y[keep], random_state=0).bound <= 0.05


@pytest.mark.parametrize("estimator", [RidgeClassifier(), "vicinal"])
def test_coverage_when_model_overfits(estimator, monkeypatch):
    # One informative feature among 150: the exact risk is a normal tail.
    def n_misses(n_repeats):
        rng, count = np.random.default_rng(0), 0
        for _ in range(n_repeats):
            labels = rng.integers(2, size=200)
            data = rng.normal(size=(200, 150))
            data[:, 0] += 2 * labels - 1
            certificate = certify_margin(estimator, data, labels, random_state=rng)
            w, b = np.ravel(certificate.model.coef_), certificate.model.intercept_[0]
            count += (
                ndtr(-(w[0] + np.array([b, -b])) / np.linalg.norm(w)).mean() > certificate.bound
            )
        return count

    assert n_misses(12) <= binom.ppf(0.99, 12, 0.05)
    # The control moves the posterior for free.
    honest_objective = _margin.bound_objective

    def free_objective(*arguments, **options):
        return lambda weights, prior: honest_objective(*arguments, **options)(weights, weights)

    monkeypatch.setattr(_margin, "bound_objective", free_objective)
    monkeypatch.setattr(_margin, "margin_bound", lambda n, q, _, **k: margin_bound(n, q, 0, **k))
    assert n_misses(4) > binom.ppf(0.99, 4, 0.05)


@pytest.mark.parametrize("wrapped", [False, True])
def test_scaler_sees_no_row_of_the_bound(wrapped):
    model = scaled(LogisticRegression())
    model = VicinalClassifier(model, Gaussian(0.01), n_draws=2) if wrapped else model
    certificate = certify_margin(model, X, y, random_state=0)
    changed = X.copy()
    changed[certificate.rows] *= 1.1
    models = [certificate.model, certify_margin(model, changed, y, random_state=0).model]
    first, second = (fitted.estimator_ if wrapped else fitted for fitted in models)
    np.testing.assert_array_equal(first[0].mean_, second[0].mean_)
    assert not np.allclose(first[1].coef_, second[1].coef_)


@pytest.mark.parametrize(
    "estimator",
    [
        "vicinal",
        LinearSVC(fit_intercept=False),
        SVC(gamma=0.1),
        VicinalLogisticRegression(),
        make_pipeline("passthrough", scaled(GridSearchCV(LinearSVC(), {"C": [0.1, 1]}, cv=2))),
    ],
)
def test_frames_and_text_labels_change_nothing(estimator):
    frame, names = pd.DataFrame(Z, columns=list("abcdef")), np.array(["no", "yes"])[y]
    certificate = pickle.loads(
        pickle.dumps(certify_margin(estimator, frame, names, random_state=0))
    )
    assert certificate.bound == pytest.approx(certify_margin(estimator, Z, y, random_state=0).bound)
    assert 1 - certificate.model.score(frame, names) < certificate.bound < 0.5


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_sparse_and_dense_bounds_are_close(kernel):
    dense, thin = (
        certify_margin(SVC(kernel=kernel), data, y, random_state=0).bound
        for data in (Z, sparse.csr_matrix(Z))
    )
    assert thin == pytest.approx(dense, abs=0.01)


@pytest.mark.parametrize("estimator", ["vicinal", LogisticRegression(), SVC()])
def test_constant_features_give_bound_above_half(estimator):
    assert (
        certify_margin(estimator, np.zeros((40, 2)), np.arange(40) % 2, random_state=0).bound > 0.5
    )


class Contrary(LogisticRegression):
    def predict(self, X):
        return 1 - super().predict(X)


@pytest.mark.parametrize(
    ("changes", "error", "message"),
    [
        ({"estimator": DecisionTreeClassifier()}, TypeError, "is neither"),
        ({"estimator": SVC(kernel="poly")}, TypeError, "is neither"),
        ({"estimator": Contrary()}, TypeError, "sign of its linear score"),
        ({"estimator": LinearRegression()}, TypeError, "not a classifier"),
        ({"estimator": "svm"}, ValueError, "'vicinal'"),
        ({"estimator": "vicinal", "params": {"x_std": 1}}, ValueError, "no params"),
        ({"estimator": GridSearchCV(scaled(LinearSVC()), {}, cv=2)}, ValueError, "in advance"),
        ({"estimator": GridSearchCV(SVC(), {}, cv=2)}, ValueError, "in advance"),
        (dict(zip("Xy", load_iris(return_X_y=True), strict=True)), ValueError, "two classes"),
        ({"y": 0 * y}, ValueError, "one class"),
        ({"delta": 1}, ValueError, "delta"),
    ],
)
def test_bad_input_raises(changes, error, message):
    with pytest.raises(error, match=message):
        certify_margin(**{"estimator": LinearSVC(), "X": Z, "y": y, "random_state": 0, **changes})
