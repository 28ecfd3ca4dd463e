"""A forest samples the real rows, and each tree learns from the draws of its own sample."""

from typing import Any

import numpy as np
from joblib import effective_n_jobs
from sklearn.base import clone, is_classifier
from sklearn.utils import check_array, check_random_state, compute_sample_weight, gen_batches
from sklearn.utils.parallel import Parallel, delayed

from vrmlib._checks import FloatArray, IntArray
from vrmlib._input.learners import params_for_draws
from vrmlib._input.rows import check_memory
from vrmlib._sklearn import FORESTS_SAMPLE_BY_WEIGHT
from vrmlib.estimators._averaging import fit_on_one_draw
from vrmlib.estimators._rows import TrainingRows
from vrmlib.estimators._weights import fit_on_real_rows

# The trees of a batch share their draws, which spares most of the drawing.
_TREES_IN_A_BATCH = 10
# What a forest holds for each of its trees. The last two are imbalanced-learn's.
_BY_TREE = ("estimators_", "samplers_", "pipelines_")


def grow_forest(model: Any, rows: TrainingRows, params: dict[str, Any]) -> Any:
    """Fit the forest on draws, a bootstrap sample of which would hold nearly every row."""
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
    for batch in batches:
        draws = rows.draw(forest, rows.n_draws)
        X = check_array(draws.X, "csc", dtype=np.float32, ensure_all_finite="allow-nan")
        y = np.searchsorted(forest.classes_, draws.y) if is_classifier(forest) else draws.y
        trees[batch] = Parallel(forest.n_jobs, prefer="threads")(
            delayed(clone(tree).set_params(**scaled).fit)(
                X, y, _row_weights(forest, rows, sample)[draws.origin] / rows.n_draws
            )
            for tree, sample in zip(trees[batch], samples[batch], strict=True)
        )
    return forest


def _row_weights(forest: Any, rows: TrainingRows, sample: IntArray) -> FloatArray:
    """Return the weights that the forest gives a tree with this bootstrap sample."""
    weight = np.bincount(sample, minlength=len(rows.y)).astype(np.float64)
    class_weight = getattr(forest, "class_weight", None)
    if class_weight == "balanced_subsample":
        weight *= compute_sample_weight("balanced", rows.y, indices=sample)
    elif not FORESTS_SAMPLE_BY_WEIGHT:
        weight *= compute_sample_weight(class_weight, rows.y) if class_weight else 1
    if rows.weight is not None and not FORESTS_SAMPLE_BY_WEIGHT:
        weight *= rows.weight
    return weight


def _join_small_forests(
    model: Any, rows: TrainingRows, params: dict[str, Any], batches: list[slice]
) -> Any:
    """Grow each batch as a forest of its own, on one draw of every row."""
    # One generator for all of them gives each tree the seed that it has in the plain forest.
    seeds = check_random_state(model.random_state)
    sizes = (batch.stop - batch.start for batch in batches)
    small = (clone(model).set_params(n_estimators=size, random_state=seeds) for size in sizes)
    forest, *others = (fit_on_one_draw(each, rows, params) for each in small)
    for name in _BY_TREE:
        for other in others if hasattr(forest, name) else ():
            getattr(forest, name).extend(getattr(other, name))
    return forest.set_params(n_estimators=model.n_estimators, random_state=model.random_state)
