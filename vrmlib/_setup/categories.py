"""The step that turns categories into text for an encoder, and refuses columns of another kind."""

from dataclasses import dataclass
from typing import Any, Self

import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin

from vrmlib._input.tables import Matrix
from vrmlib._input.words import as_text, quote
from vrmlib.datasets import kind_of_label, may_mark_a_gap

# By the names that pandas gives to the contents of a column.
_KINDS = {
    "string": "text",
    "boolean": "truth values",
    "integer": "numbers",
    "floating": "numbers",
    "mixed-integer-float": "numbers",
    "decimal": "numbers",
    "date": "dates",
    "datetime": "dates",
}
_REMEDY = (
    "Give the column as it was in training. For a model of a file, read the new one with "
    "table.schema.read(path)."
)


@dataclass(frozen=True)
class _Categories:
    """What a column holds.

    Attributes
    ----------
    kind : That of most of its values, or None if it has none.
    is_mixed : Whether some are of another kind.
    labels : The values as text, with "" for a missing one.
    declared : The categories of its dtype, if it has any, whether or not they occur.
    """

    kind: str | None
    is_mixed: bool
    labels: frozenset[str]
    declared: frozenset[object]


class CategoriesAsText(TransformerMixin, BaseEstimator):
    """Makes a missing value a category of its own, and categories of mixed types comparable.

    An encoder ignores a category that it has not seen. So it would silently ignore a whole column
    that was read in another way, such as "00412" as 412. This step stops instead.
    """

    def __init__(self, names: tuple[object, ...]) -> None:
        self.names = names

    def fit(self, X: Matrix, y: Any = None) -> Self:
        """Learn what each column holds."""
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Matrix, y: Any = None) -> pd.DataFrame:
        """Learn what each column holds, and return the labels."""
        labels, self.categories_ = _read_labels(X)
        return labels

    def transform(self, X: Matrix) -> pd.DataFrame:
        """Return the labels, or raise if a column may have been read in another way."""
        labels, categories = _read_labels(X)
        for name, old, new in zip(self.names, self.categories_, categories, strict=True):
            _check_kind(name, old, new)
            # A fold of the training table, and a file read by its schema, declare its categories.
            if not old.declared <= new.declared:
                _check_spelling(name, old, new)
        return labels


def _read_labels(X: Matrix) -> tuple[pd.DataFrame, list[_Categories]]:
    frame = pd.DataFrame(X)
    labels, categories = {}, []
    for position, (_, column) in enumerate(frame.items()):
        kind, is_mixed = _usual_kind(column.astype(object).dropna())
        codes, spellings = pd.factorize(column.astype("string").fillna(""))
        # A gap turns a column of integers into floats, which are the same categories.
        suffix = ".0" if kind == "numbers" else ""
        distinct = pd.Index([as_text(each).removesuffix(suffix) for each in spellings], object)
        labels[position] = pd.Series(distinct[codes], frame.index, dtype=object)
        declared = frozenset(getattr(column.dtype, "categories", ()))
        categories.append(_Categories(kind, is_mixed, frozenset(distinct), declared))
    return pd.DataFrame(labels), categories


def _usual_kind(values: pd.Series) -> tuple[str | None, bool]:
    """Return the kind of most of the values, and whether there are others."""
    contents = pd.api.types.infer_dtype(values)
    if contents not in ("mixed", "mixed-integer"):
        return _KINDS.get(contents), False
    types = values.map(type)
    usual = values[types.isin(types.value_counts().index[:1])]
    return _KINDS.get(pd.api.types.infer_dtype(usual)), True


def _check_kind(name: object, old: _Categories, new: _Categories) -> None:
    """Raise for another kind of value, unless each can only be one of the known labels."""
    if old.kind is None or old.is_mixed or new.kind in (None, old.kind):
        return
    doubtful = new.labels - old.labels - {""}
    if new.kind == "numbers":
        # The number 3.1 may have been "3.1" or "3.10".
        known = pd.to_numeric(pd.Series(sorted(old.labels), sorted(old.labels)), errors="coerce")
        doubtful |= new.labels & set(known.index[known.notna() & known.duplicated(keep=False)])
    if doubtful:
        example = max(old.labels, key=lambda label: (len(label), label))
        raise ValueError(
            f"Column {name!r} held {old.kind} in training, such as {quote(example)}, but now holds "
            f"{new.kind}, such as {min(doubtful)}. {_REMEDY}"
        )


def _check_spelling(name: object, old: _Categories, new: _Categories) -> None:
    """Raise if words have become codes, or "None" a gap, or a gap "?", or the reverse."""
    old_labels, new_labels = sorted(old.labels - {""}), sorted(new.labels - {""})
    old_kinds, new_kinds = set(map(kind_of_label, old_labels)), set(map(kind_of_label, new_labels))
    if old_kinds and new_kinds and old_kinds.isdisjoint(new_kinds):
        raise ValueError(
            f"Column {name!r} held labels such as {quote(old_labels[0])} in training, but now "
            f"holds only ones like {quote(new_labels[0])}. {_REMEDY}"
        )
    unseen = sorted(filter(may_mark_a_gap, new.labels - old.labels))
    lost = sorted(filter(may_mark_a_gap, old.labels - new.labels))
    if unseen and lost:
        was, now = (quote(label) if label else "a gap" for label in (lost[0], unseen[0]))
        raise ValueError(
            f"Column {name!r} has {now}, which may stand for what was {was} in training. {_REMEDY}"
        )
