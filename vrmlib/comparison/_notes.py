"""What the user should know about these data, beside the result of a comparison."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from vrmlib._checks import IntArray
from vrmlib._input.repeats import describe_repeats
from vrmlib._input.task import count_classes
from vrmlib._input.words import count, listing
from vrmlib._setup.candidates import all_vicinities
from vrmlib._setup.resolve import Setup
from vrmlib.comparison._plan import Plan
from vrmlib.comparison._splits import Split

# A class is rare below this share of an even split: a fifth of the rows, if there are two.
_RARE = 0.4


def notes_on_data(plan: Plan, splits: list[Split], *, default_vicinities: bool) -> Iterator[str]:
    """Yield each note that applies."""
    if plan.splitter.copies is not None:
        yield _note_on_copies(plan.splitter.copies, splits)
    if plan.setup.task == "classification":
        yield from _notes_on_classes(plan, splits)
    if default_vicinities:
        yield from _suggest_vicinities(plan.setup)


def _note_on_copies(copies: IntArray, splits: list[Split]) -> str:
    if any(np.isin(copies[train], copies[test]).any() for train, test in splits):
        return (
            f"{describe_repeats(copies)} Your splits, or the order in time, put equal rows on both "
            "sides. The scores are for new rows that repeat old ones as often."
        )
    return (
        f"{describe_repeats(copies)} Equal rows were kept on one side of every split, so the "
        "scores are for rows not seen before. If they are separate cases that coincide, use "
        "independent=True (--independent)."
    )


def _notes_on_classes(plan: Plan, splits: list[Split]) -> Iterator[str]:
    y = plan.setup.y
    counts = count_classes(y)
    tested = set(y[np.concatenate([split.test for split in splits])])
    if untested := [label for label in counts if label not in tested]:
        n_rows = sum(counts[label] for label in untested)
        yield f"No test fold holds class {listing(untested)} ({count(n_rows, 'row')})."
    rarest = min(counts, key=lambda label: counts[label])
    share = counts[rarest] / len(y)
    if plan.scoring.name == "accuracy" and share * len(counts) < _RARE:
        yield (
            f"Only {share:.1%} of the rows are of class {rarest}, so accuracy hardly shows "
            "whether a model finds it. Consider the score balanced_accuracy."
        )


def _suggest_vicinities(setup: Setup) -> Iterator[str]:
    # Only the vicinities for pixels, samples and counts move columns with two values.
    tried_one = any(vicinity.moves_flags for vicinity in all_vicinities(setup.candidates))
    if tried_one or not setup.columns.share_units:
        return
    if sparse.issparse(setup.X):
        names = "dropout"
    else:
        names = "affine for images, time_shift for series, or dropout for word counts"
    yield (
        "The columns look like pixels, samples of a signal or counts. A vicinity that knows "
        f"this may gain more: try {names}."
    )
