"""Warnings about the data, which become the notes of a comparison."""

from collections.abc import Iterator
from typing import Any

import pandas as pd
from scipy import sparse

from vrmlib._input.repeats import repeated_rows_note
from vrmlib.comparison._candidates import all_candidates
from vrmlib.comparison._search import Plan
from vrmlib.comparison._splits import Split

# A class is rare below this share of an even split: a fifth of the rows, if there are two.
_RARE = 0.4


def class_counts(plan: Plan) -> dict[Any, int]:
    return (
        pd.Series(plan.data.y).value_counts().sort_index().to_dict() if plan.data.n_classes else {}
    )


def cautions(plan: Plan, split: Split, *, by_default: bool) -> Iterator[str]:
    """Yield what the user should know about these data. ``by_default`` is about the vicinities."""
    data, counts = plan.data, class_counts(plan)
    # With groups, the user has said which rows belong together.
    if plan.splitter.groups is None and (repeats := repeated_rows_note(data.X, data.y, *split)):
        yield (
            f"In the first split, {repeats} If they are copies, the scores flatter whichever model "
            "memorises best: drop them, or name the groups that they belong to."
        )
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
