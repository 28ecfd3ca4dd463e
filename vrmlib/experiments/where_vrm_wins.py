"""The experiments of "Where VRM wins": vicinities against a specialist's features."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import ndimage, sparse, stats
from sklearn.base import BaseEstimator, clone
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import LogisticRegression, RidgeClassifierCV
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import StratifiedShuffleSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from vrmlib._checks import FloatArray, IntArray
from vrmlib.comparison import Trial
from vrmlib.estimators import VicinalClassifier, VicinalLogisticRegression
from vrmlib.risk import empirical_risk, vicinal_risk
from vrmlib.vicinities import Dirac, Vicinity, by_name

_MAX_TEST_ROWS = 1000
_N_DRAWS = 8
_N_TEST_DRAWS = 2

# From training rows, test rows and a seed to each method's test error.
_Errors = Callable[[IntArray, IntArray, int], Mapping[str, float]]

_KERNEL_LENGTH = 9
_N_KERNELS = 1000


def deskew(X: FloatArray) -> FloatArray:
    """Shear each square image until its ink stands upright, and centre it."""
    side = round(X.shape[1] ** 0.5)
    pixels = np.indices((side, side)).reshape(2, -1)
    centre = np.full(2, (side - 1) / 2)
    straight = np.empty_like(X)
    for ink, out in zip(X, straight, strict=True):
        covariance = np.cov(pixels, aweights=ink)
        shear = np.array([[1, 0], [covariance[0, 1] / covariance[0, 0], 1]])
        offset = pixels @ ink / ink.sum() - shear @ centre
        out[:] = ndimage.affine_transform(ink.reshape(side, side), shear, offset, order=1).ravel()
    return straight


def image_errors(
    X: FloatArray, y: IntArray, sizes: Sequence[int], n_splits: int, seed: int
) -> pd.DataFrame:
    """Return a tuned SVM's test error: plain, with each vicinity, and on deskewed images."""
    straight = deskew(X)

    def errors(train: IntArray, test: IntArray, seed: int) -> dict[str, float]:
        plain = _tuned_errors("svm", X, y, train, test, ["affine", "elastic"], seed)
        special = _tuned_errors("svm", straight, y, train, test, ["affine"], seed)
        return plain | {"specialist": special["erm"], "both": special["affine"]}

    return _repeat(errors, y, sizes, n_splits, seed)


def random_convolutions(X: FloatArray, n_channels: int, rng: np.random.Generator) -> FloatArray:
    """Return the maximum and the share of positive values of random dilated convolutions."""
    series = X.reshape(len(X), n_channels, -1)
    series = (series - series.mean()) / series.std()
    longest = np.log2((series.shape[2] - 1) / (_KERNEL_LENGTH - 1))
    dilations = (2 ** rng.uniform(0, longest, _N_KERNELS)).astype(int)
    features = []
    for dilation, count in zip(*np.unique(dilations, return_counts=True), strict=True):
        kernels = rng.standard_normal((n_channels, _KERNEL_LENGTH, count))
        kernels = (kernels - kernels.mean(axis=1, keepdims=True)) / np.sqrt(n_channels)
        span = dilation * (_KERNEL_LENGTH - 1) + 1
        windows = np.lib.stride_tricks.sliding_window_view(series, span, axis=2)[..., ::dilation]
        responses = np.tensordot(windows, kernels, axes=([1, 3], [0, 1]))
        responses += rng.uniform(-1, 1, count)
        features += [responses.max(axis=1), (responses > 0).mean(axis=1)]
    return np.hstack(features)


def series_errors(
    X: FloatArray, y: IntArray, n_channels: int, sizes: Sequence[int], n_splits: int, seed: int
) -> pd.DataFrame:
    """Return a tuned SVM's test error, and that of ridge on random convolutions."""
    features = random_convolutions(X, n_channels, np.random.default_rng(seed))
    ridge = make_pipeline(StandardScaler(), RidgeClassifierCV(np.logspace(-3, 3, 10)))
    names = ("time_shift", "time_warp")
    families = {
        name: by_name(name, X.shape[1], quick=True, n_channels=n_channels) for name in names
    }

    def errors(train: IntArray, test: IntArray, seed: int) -> dict[str, float]:
        special = empirical_risk(ridge.fit(features[train], y[train]), features[test], y[test])
        return _tuned_errors("svm", X, y, train, test, families, seed) | {"specialist": special}

    return _repeat(errors, y, sizes, n_splits, seed)


def text_errors(
    counts: sparse.csr_matrix, y: IntArray, sizes: Sequence[int], n_splits: int, seed: int
) -> pd.DataFrame:
    """Return a tuned logistic regression's test error, on words' presence and on tf-idf."""
    logistic = LogisticRegression(max_iter=1000)

    def errors(train: IntArray, test: IntArray, seed: int) -> dict[str, float]:
        known = _known_words(counts, train)
        weighted = TfidfTransformer(sublinear_tf=True).fit(known[train]).transform(known)
        plain = _tuned_errors(logistic, known.sign(), y, train, test, ["dropout"], seed)
        special = _tuned_errors(logistic, weighted, y, train, test, [Dirac()], seed)
        return plain | {"specialist": special["erm"]}

    return _repeat(errors, y, sizes, n_splits, seed)


def gains(errors: pd.DataFrame, baseline: str = "erm") -> pd.DataFrame:
    """Return each method's mean error at each size, and its paired gain with a 95% interval."""
    paired = errors.pivot(index=["N", "split"], columns="method", values="error")
    saved = paired.rsub(paired[baseline], axis=0)
    gain = saved.stack().groupby(["N", "method"])
    margin = gain.sem() * stats.t.ppf(0.975, gain.count() - 1)
    error = errors.groupby(["N", "method"])["error"].mean()
    return pd.DataFrame({"error": error, "gain": gain.mean(), "margin": margin})


def biases(
    X: FloatArray | sparse.csr_matrix,
    y: IntArray,
    vicinities: Mapping[str, Vicinity],
    size: int,
    n_splits: int,
    seed: int,
) -> pd.DataFrame:
    """Return each vicinity's gain, and its bias D on new rows for ERM's model and for VRM's.

    Nothing is tuned. The model is ``SVC(C=100)`` or, on sparse counts, a logistic regression.
    """
    rows = []
    for split, (train, test) in enumerate(_splits(y, size, n_splits, seed)):
        model: BaseEstimator
        if isinstance(X, np.ndarray):
            table = X
            # SVC's default kernel on the real rows. One matrix product is faster than libsvm.
            kernel = partial(rbf_kernel, gamma=1 / (X.shape[1] * X[train].var()))
            svm = SVC(C=100, kernel=kernel)
            model = VicinalClassifier(svm, n_draws=_N_DRAWS, random_state=seed + split)
        else:
            table = _known_words(X, train).sign()
            model = VicinalLogisticRegression()
        X_train, y_train = table[train], y[train]
        X_test, y_test = table[test], y[test]
        erm = clone(model).set_params(vicinity=Dirac()).fit(X_train, y_train)
        for name, vicinity in vicinities.items():
            vrm = clone(model).set_params(vicinity=vicinity).fit(X_train, y_train)
            risks = np.array([empirical_risk(f, X_test, y_test) for f in (erm, vrm)])
            smoothed = [
                vicinal_risk(
                    f,
                    X_test,
                    y_test,
                    vrm.vicinity_,
                    n_draws=_N_TEST_DRAWS,
                    random_state=seed + split,
                ).value
                for f in (erm, vrm)
            ]
            rows.append((name, risks[0] - risks[1], *(risks - smoothed)))
    frame = pd.DataFrame(rows, columns=["vicinity", "gain", "of_erm", "of_vrm"])
    return frame.groupby("vicinity", sort=False).mean()


def _known_words(counts: sparse.csr_matrix, train: IntArray) -> sparse.csr_matrix:
    """Keep the words that are in at least two training texts."""
    n_texts = counts[train].sign().sum(axis=0)
    return counts[:, np.flatnonzero(n_texts >= 2)].astype(float)


def _splits(
    y: IntArray, size: int, n_splits: int, seed: int
) -> Iterator[tuple[IntArray, IntArray]]:
    n_test = min(len(y) - size, _MAX_TEST_ROWS)
    splitter = StratifiedShuffleSplit(
        n_splits, test_size=n_test, train_size=size, random_state=seed
    )
    return splitter.split(y, y)


def _tuned_errors(
    model: str | BaseEstimator,
    X: FloatArray | sparse.csr_matrix,
    y: IntArray,
    train: IntArray,
    test: IntArray,
    vicinities: Any,
    seed: int,
) -> dict[str, float]:
    """Return the test error of the tuned model under ERM and under each vicinity."""
    rows = np.concatenate([train, test])
    trial = Trial(
        X[rows],
        y[rows],
        range(len(train)),
        range(len(train), len(rows)),
        vicinities=vicinities,
        n_draws=_N_DRAWS,
        quick=True,
        random_state=seed,
    )
    return dict(1 - trial.tuned(model)["score"])


def _repeat(
    errors: _Errors, y: IntArray, sizes: Sequence[int], n_splits: int, seed: int
) -> pd.DataFrame:
    rows = []
    for size in sizes:
        for split, (train, test) in enumerate(_splits(y, size, n_splits, seed)):
            for method, error in errors(train, test, seed + split).items():
                rows.append({"N": size, "split": split, "method": method, "error": error})
    return pd.DataFrame(rows)
