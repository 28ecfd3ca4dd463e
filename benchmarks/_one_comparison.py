"""Print the CPU seconds of one default `compare`, with whichever vrmlib is first on the path."""

import sys
import time
from typing import Any

import numpy as np
from sklearn.datasets import load_breast_cancer, make_classification

from vrmlib import compare
from vrmlib.datasets import load_dataset


def arguments(data: str) -> dict[str, Any]:
    """Return the rows of this name, and for images their vicinity."""
    if data == "569 x 30":
        X, y = load_breast_cancer(return_X_y=True)
        return {"X": X, "y": y}
    if data == "5,000 x 20":
        X, y = make_classification(5000, 20, n_informative=10, flip_y=0.05, random_state=0)
        return {"X": X, "y": y}
    digits = load_dataset("mnist")
    some = np.random.default_rng(0).choice(len(digits.y), 300, replace=False)
    return {"X": digits.X[some], "y": digits.y[some], "vicinities": ["affine"]}


if __name__ == "__main__":
    model, data = sys.argv[1:]
    given = arguments(data)
    # Imports and compiling are not part of the time.
    few = given | {"X": given["X"][:60], "y": given["y"][:60]}
    compare(model, **few, cv=2, quick=True, random_state=0)
    start = time.process_time()
    compare(model, **given, random_state=0)
    print(time.process_time() - start)
