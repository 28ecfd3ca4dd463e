"""What the ids of a table say about its rows: that some belong together, or that none do."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from vrmlib._input.words import as_text, listing
from vrmlib.datasets._tables.cells import Column
from vrmlib.datasets._tables.identifiers import is_named_for_subjects, names_cases

# More words than this are free text, which repeats for other reasons than a name does.
_WORDS_IN_A_NAME = 3
# A text that so many rows share is a placeholder, such as "none".
_LARGEST_SHARE = 0.1


def find_groups(ids: Mapping[Column, np.ndarray]) -> Column | None:
    """Return the id that repeats. Of several, return the outermost, or else the subject's."""
    repeating = {column: v for column, v in ids.items() if pd.Series(v).dropna().duplicated().any()}
    sure = [c for c, values in repeating.items() if names_cases(c) or values.dtype != object]
    if not sure:
        return next((column for column, v in repeating.items() if _may_be_names(v)), None)
    for column in sure:
        if all(_lies_within(ids[other], ids[column]) for other in sure):
            return column
    if len(subjects := list(filter(is_named_for_subjects, sure))) == 1:
        return subjects[0]
    options = " or ".join(f"--groups {column.position}" for column in sure)
    raise ValueError(
        f"Several ids repeat: {listing(sure)}. Say which rows belong together with {options}, "
        "or --drop these columns if the rows are separate cases."
    )


def group_labels(column: Column, values: np.ndarray) -> np.ndarray:
    """Return the ids as text. A row that has none is a group of its own."""
    pairs = zip(values, pd.isna(values), column.row_numbers, strict=True)
    return np.array([f"(row {row})" if lacks else as_text(v) for v, lacks, row in pairs], object)


def are_separate_cases(ids: Mapping[Column, np.ndarray]) -> bool:
    """Whether an id tells every row from every other, so that equal rows are no copies."""
    return any(names_cases(c) and pd.Series(v).nunique() == len(v) for c, v in ids.items())


def _may_be_names(labels: np.ndarray) -> bool:
    counts = pd.Series(labels).value_counts()
    n_words = np.median([len(label.split()) for label in counts.index])
    return bool(n_words <= _WORDS_IN_A_NAME and counts.max() <= _LARGEST_SHARE * len(labels))


def _lies_within(inner: np.ndarray, outer: np.ndarray) -> bool:
    pairs = pd.DataFrame({"inner": inner, "outer": outer}).dropna().drop_duplicates()
    return not pairs["inner"].duplicated().any()
