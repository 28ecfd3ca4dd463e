"""Decide what each column is for: the target, a feature, or nothing."""

import re
from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from vrmlib._input.words import as_text, count, listing, quote
from vrmlib.datasets._tables.cells import Column, fold, name_rows
from vrmlib.datasets._tables.gap_codes import without_gap_codes
from vrmlib.datasets._tables.identifiers import has_id_name, names_cases, why_identifier
from vrmlib.datasets._tables.target import read_target
from vrmlib.datasets._tables.values import Interpreter, present_values

_AMOUNT = re.compile(r"0|[1-9]\d{0,14}")
_USES = {
    "groups": ("groups", "rows of one group stay in one fold", "categorical"),
    "time": ("time", "the rows are sorted by it", "numeric"),
    "drop": ("dropped", "as asked (--drop)", None),
}


class Role(NamedTuple):
    """What a column became, and why. ``values`` covers every row, and is None if it was dropped.

    A column that was dropped as an id keeps its values in ``ids``. The target's detail is the task.
    """

    name: str
    detail: str
    values: np.ndarray | None = None
    ids: np.ndarray | None = None


def find_column(columns: Sequence[Column], wanted: str | int, option: str) -> Column:
    """Return the column with a name (in any case), at a position from 1, or the last one."""
    text = as_text(str(wanted))
    found = [column for column in columns if column.name == text]
    found = found or [column for column in columns if fold(column.name) == fold(text)]
    if isinstance(wanted, str) and found:
        found += [c for c in columns if c.name == f"{found[0].name} (column {c.position})"]
        if len(found) > 1:
            places = listing(column.position for column in found)
            raise ValueError(f"Columns {places} are all named {text!r}. Give {option} a position.")
        return found[0]
    if fold(text) == "last" or (text.isdecimal() and 1 <= int(text) <= len(columns)):
        return columns[int(text) - 1 if text.isdecimal() else -1]
    names = {fold(column.name): column.name for column in columns if column.has_name}
    close = [n for n in names if fold(text) in n.split()] + get_close_matches(fold(text), names)
    hint = f"The columns are {listing(map(quote, names.values()), 12) or 'unnamed (--header)'}."
    fault = f"{option} {quote(text)} is no column name, nor a position from 1 to {len(columns)}."
    raise ValueError(f"{fault} Did you mean {names[close[0]]!r}?" if close else f"{fault} {hint}")


def read_named(
    uses: Mapping[Column, str],
    kinds: Mapping[Column, str],
    task: str | None,
    scoring: Any,
    reader: Interpreter,
) -> tuple[dict[Column, Role], np.ndarray]:
    """Return the roles that options give, and the positions of the usable rows, sorted by time."""
    roles, rows = {}, np.arange(len(next(iter(uses)).cells))
    for column, use in uses.items():
        if use == "target":
            roles[column] = Role(
                "target", *read_target(column, kinds.get(column), task, scoring, reader)
            )
        else:
            name, detail, kind = _USES[use]
            roles[column] = Role(name, detail, reader.read(column, kind) if kind else None)
        if (values := roles[column].values) is None:
            continue
        # A target, a group or a time cannot be imputed.
        lacks = pd.isna(values[rows])
        if numbers := sorted(column.row_numbers[i] for i in rows[lacks]):
            places = f"with no value in {column}: {name_rows(numbers)}"
            reader.log.warn(f"Dropped {count(len(numbers), 'row')} {places}.")
        if len(rows := rows[~lacks]) < 2:
            raise ValueError(f"Too few rows have a value in {column}. Check --{use}.")
        rows = rows[np.argsort(values[rows], kind="stable")] if use == "time" else rows
    return roles, rows


def read_feature(
    column: Column, kind: str | None, rows: np.ndarray, is_sample: bool, reader: Interpreter
) -> Role:
    """Return the role of a column that no option gives a use, judged on the rows in use.

    A sample of an image or a series stays even if it is constant, or the others would shift.
    """
    if (values := reader.read(column, kind)) is None:
        return Role("dropped", "it holds dates (--time, --numeric)")
    found = "categorical" if values.dtype == object else "numeric"
    used, n_used = present_values(values[rows])
    is_held = is_sample and found == "numeric"
    if n_used == 1 and found == "categorical" and len(used) < len(rows):
        # A tick or a blank is a feature too.
        return Role(found, "one label or none", np.where(pd.isna(values), "(none)", values))
    if is_held and not n_used:
        return Role(found, "no values", values)
    if n_used < 2 and not is_held:
        return Role("dropped", "it is constant" if n_used else "it is empty")
    if kind is None and not (is_held and n_used < len(rows)):
        if reason := why_identifier(column, *present_values(values)):
            _check_not_amounts(column, used)
            return Role("dropped", f"{reason} (--{found} keeps it)", ids=values)
        if has_id_name(column) and found == "numeric" and not (used % 1).any():
            labels = [None if np.isnan(value) else as_text(value) for value in values]
            found, values = "categorical", np.array(labels, dtype=object)
    if found == "categorical":
        return Role(found, count(n_used, "label"), values)
    values = without_gap_codes(column, values, reader.markers, reader.log)
    used, n_used = present_values(values[rows])
    span = f" from {used.min():.6g} to {used.max():.6g}" if n_used else ""
    return Role(found, count(n_used, "value") + span, values)


def _check_not_amounts(column: Column, labels: np.ndarray) -> None:
    """Raise if the only sign of an id is that the file stores its numbers as text."""
    if column.stored != "text" or labels.dtype != object or names_cases(column):
        return
    if not all(map(_AMOUNT.fullmatch, labels)) or len(set(map(len, labels))) == 1:
        return
    if not why_identifier(column, *present_values(labels.astype(float))):
        raise ValueError(
            f"The file stores the numbers of {column} as text. Use --numeric {column.position} "
            f"if they are amounts, or --drop {column.position} if they are ids."
        )
