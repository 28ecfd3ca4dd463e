"""A forest samples the real rows, and each tree learns from the draws of its own sample."""

from typing import Any

import numpy as np
from joblib import effective_n_jobs
from sklearn.base import BaseEstimator, clone, is_classifier
from sklearn.utils import check_array, check_random_state, compute_sample_weight, gen_batches
from sklearn.utils.parallel import Parallel, delayed

from vrmlib._checks import FloatArray, IntArray
from vrmlib._input.learners import params_for_draws
from vrmlib._input.memory import check_memory
from vrmlib._sklearn import FORESTS_SAMPLE_BY_WEIGHT
from vrmlib.estimators._averaging import fit_on_one_draw
from vrmlib.estimators._rows import TrainingRows
from vrmlib.estimators._weights import fit_on_real_rows

# The trees of a batch share their draws, which saves most of the drawing.
_TREES_IN_A_BATCH = 10
# What a forest holds for each of its trees. The last two are imbalanced-learn's.
_PER_TREE_ATTRIBUTES = ("estimators_", "samplers_", "pipelines_")


def fit_forest(model: BaseEstimator, rows: TrainingRows, params: dict[str, Any]) -> BaseEstimator:
    """Fit the plain forest, and fit each tree again on the draws of its bootstrap sample.

    A bootstrap sample of the draws themselves would hold some draw of nearly every row.
    """
    batch_size = max(_TREES_IN_A_BATCH, effective_n_jobs(model.n_jobs))
    batches = list(gen_batches(model.n_estimators, batch_size))
    # A forest that balances classes or encodes categories prepares its trees' rows in private.
    has_categories = getattr(model, "categorical_features", None) is not None
    if rows.n_draws == 1 or has_categories or hasattr(model, "sampling_strategy"):
        return _join_small_forests(model, rows, params, batches)
    check_memory(rows.raw, rows.n_draws)
    forest = fit_on_real_rows(model, rows.X, rows.y, rows.weight, params)
    trees, samples = forest.estimators_, forest.estimators_samples_
    scaled = params_for_draws(trees[0], rows.n_draws)

    def draw_weights(sample: IntArray, origin: IntArray) -> FloatArray:
        return _row_weights(forest, rows, sample)[origin] / rows.n_draws

    for batch in batches:
        draws = rows.draw(forest, rows.n_draws)
        X = check_array(draws.X, "csc", dtype=np.float32, ensure_all_finite="allow-nan")
        y = np.searchsorted(forest.classes_, draws.y) if is_classifier(forest) else draws.y
        trees[batch] = Parallel(forest.n_jobs, prefer="threads")(
            delayed(clone(tree).set_params(**scaled).fit)(X, y, draw_weights(sample, draws.origin))
            for tree, sample in zip(trees[batch], samples[batch], strict=True)
        )
    return forest


def _row_weights(forest: BaseEstimator, rows: TrainingRows, sample: IntArray) -> FloatArray:
    """Return the weights that the forest gives a tree with this bootstrap sample."""
    weight = np.bincount(sample, minlength=len(rows.y)).astype(np.float64)
    class_weight = getattr(forest, "class_weight", None)
    if class_weight == "balanced_subsample":
        weight *= compute_sample_weight("balanced", rows.y, indices=sample)
    elif class_weight and not FORESTS_SAMPLE_BY_WEIGHT:
        weight *= compute_sample_weight(class_weight, rows.y)
    if rows.weight is not None and not FORESTS_SAMPLE_BY_WEIGHT:
        weight *= rows.weight
    return weight


def _join_small_forests(
    model: BaseEstimator, rows: TrainingRows, params: dict[str, Any], batches: list[slice]
) -> BaseEstimator:
    """Grow each batch as a forest of its own, on one draw of every row."""
    # One generator for all of them gives each tree the seed that it has in the plain forest.
    seeds = check_random_state(model.random_state)
    forests = []
    for batch in batches:
        small = clone(model).set_params(n_estimators=batch.stop - batch.start, random_state=seeds)
        forests.append(fit_on_one_draw(small, rows, params))
    forest, *others = forests
    for name in _PER_TREE_ATTRIBUTES:
        if hasattr(forest, name):
            for other in others:
                getattr(forest, name).extend(getattr(other, name))
    return forest.set_params(n_estimators=model.n_estimators, random_state=model.random_state)
