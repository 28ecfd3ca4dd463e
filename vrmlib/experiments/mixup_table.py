"""The mixup paper's experiment on UCI tables, for the sets that we can load."""

from collections.abc import Iterable
from itertools import product

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn import config_context
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

from vrmlib._checks import FloatArray, IntArray
from vrmlib.datasets import load_dataset
from vrmlib.vicinities import Mixup

# Test errors in per cent, of ERM and of mixup: Zhang, Cisse, Dauphin and Lopez-Paz, Table 4.
PUBLISHED = {"abalone": (74.0, 73.6), "iris": (21.3, 17.3), "phishing": (16.3, 15.2)}

_EPOCHS = 10
_BATCH = 16


def replicate(
    datasets: Iterable[str], *, alpha: float, n_splits: int, random_state: int, n_jobs: int = 1
) -> pd.DataFrame:
    """Published errors beside ours, in per cent, on random 80/20 splits."""
    names = list(datasets)
    runs = Parallel(n_jobs)(
        delayed(_errors)(name, alpha, [random_state, split])
        for name, split in product(names, range(n_splits))
    )
    errors = 100 * np.reshape(runs, (len(names), n_splits, 2))
    gains = errors[..., 0] - errors[..., 1]
    return pd.DataFrame(
        {
            "data set": names,
            "published ERM": [PUBLISHED[name][0] for name in names],
            "published mixup": [PUBLISHED[name][1] for name in names],
            "our ERM": errors[..., 0].mean(axis=1),
            "our mixup": errors[..., 1].mean(axis=1),
            "our gain": gains.mean(axis=1),
            "standard error": gains.std(axis=1, ddof=1) / np.sqrt(n_splits),
        }
    )


def _errors(name: str, alpha: float, entropy: list[int]) -> list[float]:
    data = load_dataset(name)
    rng = np.random.default_rng(entropy)
    # Each count of an abalone's rings is a class.
    y = data.y.astype(np.intp)
    test, train = np.split(rng.permutation(len(y)), [len(y) // 5])
    X = StandardScaler().fit(data.X[train]).transform(data.X).astype(np.float32)
    seed = int(rng.integers(2**31))
    # As in the published experiment, binary features are mixed too.
    everywhere = Mixup(alpha, columns=slice(None))
    with threadpool_limits(1), config_context(assume_finite=True):
        networks = [_train(X[train], y[train], mixup, seed) for mixup in (None, everywhere)]
    return [float(np.mean(network.predict(X[test]) != y[test])) for network in networks]


def _train(X: FloatArray, y: IntArray, mixup: Mixup | None, seed: int) -> MLPClassifier:
    """Mix afresh in each epoch. A mixed point is two weighted rows, so a batch grows to match."""
    network = MLPClassifier((128, 128), alpha=0.0, shuffle=False, random_state=seed)
    rng = np.random.default_rng(seed)
    for _ in range(_EPOCHS):
        order = rng.permutation(len(y))
        rows, labels, weight = X[order], y[order], None
        if mixup is not None:
            draws = mixup.fit(X, y, task="classification").sample(rows, labels, 1, rng)
            rows, labels, weight = draws.X, draws.y, draws.weight
        network.set_params(batch_size=round(_BATCH * len(labels) / len(y)))
        network.partial_fit(rows, labels, sample_weight=weight, classes=np.unique(y))
    return network
