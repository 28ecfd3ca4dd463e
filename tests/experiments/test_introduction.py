import ast
import json
from pathlib import Path

import numpy as np
import pytest
from scipy import integrate, stats
from scipy.ndimage import affine_transform
from sklearn.base import clone
from sklearn.datasets import make_moons
from sklearn.model_selection import GridSearchCV
from sklearn.svm import SVC

from vrmlib import Gaussian, VicinalClassifier
from vrmlib.experiments import introduction

SEARCHES = {
    "linear": GridSearchCV(SVC(kernel="linear"), {"C": [0.01, 0.1, 1, 10]}, cv=3),
    "gaussian": GridSearchCV(SVC(), {"C": [1, 100], "gamma": ["scale", 0.1, 10]}, cv=3),
    "wrapped": GridSearchCV(
        VicinalClassifier(SVC(), n_draws=3, random_state=0),
        {"estimator__gamma": [0.1, 3], "vicinity": [Gaussian(0.1), Gaussian(1.0)]},
        cv=3,
    ),
    "other score": GridSearchCV(SVC(), {"C": [0.01, 100]}, cv=3, scoring="roc_auc"),
}


@pytest.mark.parametrize("name", SEARCHES)
@pytest.mark.parametrize("n_rows", [9, 20, 61])
def test_quick_fit_matches_grid_search(name, n_rows):
    X, y = make_moons(n_rows, noise=0.3, random_state=n_rows)
    fresh = make_moons(50, noise=0.3, random_state=0)[0]
    ours, theirs = introduction.quick_fit(SEARCHES[name], X, y), clone(SEARCHES[name]).fit(X, y)
    scores = ours.decision_function(fresh)
    np.testing.assert_allclose(scores, theirs.decision_function(fresh), atol=1e-6)
    assert not hasattr(SEARCHES[name], "best_params_")


@pytest.mark.parametrize("sigma", [0.2, 2.0])
def test_total_variation_against_integration(sigma):
    sample, x = np.random.default_rng(0).normal(size=20), np.linspace(-15, 15, 6001)
    gap = stats.norm.pdf(x[:, None], sample, sigma).mean(axis=1) - stats.norm.pdf(x)
    expected = integrate.trapezoid(np.abs(gap), x) / 2
    assert introduction.distance_to_normal(sample, sigma) == pytest.approx(expected, abs=0.003)


def test_batched_shift_and_rotate_matches_the_function_that_the_page_shows():
    notebook = json.loads((Path(__file__).parents[2] / "book/01-introduction.ipynb").read_bytes())
    sources = ("".join(cell["source"]) for cell in notebook["cells"])
    (source,) = (text for text in sources if "def shift_and_rotate" in text)
    (function,) = (node for node in ast.parse(source).body if isinstance(node, ast.FunctionDef))
    page = {"np": np, "affine_transform": affine_transform}
    exec(ast.unparse(function), page)

    X = np.random.default_rng(0).random((20, 64))
    shown = page["shift_and_rotate"](X, np.random.default_rng(1), pixels=1, degrees=15)
    batched = introduction.shift_and_rotate(X, np.random.default_rng(1), pixels=1, degrees=15)
    np.testing.assert_allclose(batched, shown, atol=1e-12)
