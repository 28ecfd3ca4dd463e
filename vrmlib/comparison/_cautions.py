"""Warnings about the data, which become the notes of a comparison."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from vrmlib._checks import IntArray
from vrmlib._input.repeats import describe_repeats
from vrmlib._input.words import count, listing
from vrmlib.comparison._candidates import all_candidates
from vrmlib.comparison._search import Plan
from vrmlib.comparison._splits import Split

# A class is rare below this share of an even split: a fifth of the rows, if there are two.
_RARE = 0.4


def class_counts(plan: Plan) -> dict[Any, int]:
    return (
        pd.Series(plan.data.y).value_counts().sort_index().to_dict() if plan.data.n_classes else {}
    )


def cautions(plan: Plan, splits: list[Split], *, by_default: bool) -> Iterator[str]:
    """Yield what the user should know about these data. ``by_default`` is about the vicinities."""
    data, counts = plan.data, class_counts(plan)
    if (copies := plan.splitter.copies) is not None:
        yield f"{describe_repeats(copies)} {_what_became_of(copies, splits)}"
    tested = set(data.y[np.concatenate([test for _, test in splits])]) if counts else set()
    if untested := [label for label in counts if label not in tested]:
        n_rows = sum(counts[label] for label in untested)
        yield f"No test fold holds class {listing(untested)} ({count(n_rows, 'row')})."
    if counts and plan.scoring.name == "accuracy":
        label = min(counts, key=counts.__getitem__)
        if (share := counts[label] / len(data.y)) * len(counts) < _RARE:
            yield (
                f"Only {share:.1%} of the rows are of class {label}, so accuracy hardly shows "
                "whether a model finds it. Consider the score balanced_accuracy."
            )
    has_structure = any(each.moves_flags for each in all_candidates(plan.families))
    if by_default and data.columns.share_units and not has_structure:
        hint = "affine for images, time_shift for series, or dropout for word counts"
        yield (
            "The columns look like pixels, samples of a signal or counts. A vicinity that knows "
            f"this may gain more: try {'dropout' if sparse.issparse(data.X) else hint}."
        )


def _what_became_of(copies: IntArray, splits: list[Split]) -> str:
    if any(np.isin(copies[train], copies[test]).any() for train, test in splits):
        return (
            "Your splits, or the order in time, put equal rows on both sides. The scores are for "
            "new rows that repeat old ones as often."
        )
    return (
        "Equal rows were kept on one side of every split, so the scores are for rows not seen "
        "before. If they are separate cases that coincide, use independent=True (--independent)."
    )
