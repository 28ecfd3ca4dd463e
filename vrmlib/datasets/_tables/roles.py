"""Decide what each column is for: the target, the groups, the time, a feature, or nothing."""

import re
from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from typing import NamedTuple

import numpy as np
import pandas as pd

from vrmlib._checks import FloatArray, IntArray
from vrmlib._input.words import as_text, count, listing, quote
from vrmlib.datasets._tables.grid import Column, Log, list_rows, normalize_name
from vrmlib.datasets._tables.identifiers import (
    find_group_column,
    group_labels,
    has_id_name,
    has_id_or_subject_name,
    why_identifier,
)
from vrmlib.datasets._tables.missing import NO_LABEL, replace_missing_codes
from vrmlib.datasets._tables.target import ScoringOption, read_target
from vrmlib.datasets._tables.values import ColumnParser, present_values

# A whole number that is not zero-padded, and that a float holds exactly.
_AMOUNT = re.compile(r"0|[1-9]\d{0,14}")
# A name with a digit, such as "t0", but not what pandas calls a column that has none.
_NUMBERED_NAME = re.compile(r"(?!Unnamed: ).*\d.*")
_MOST_NAMES_LISTED = 12


class Role(NamedTuple):
    """What a column became, and why."""

    name: str  # "target", "groups", "time", "numeric", "categorical" or "dropped"
    detail: str  # for the target, the task
    values: np.ndarray | None = None  # of every row, or None if the column was dropped
    ids: np.ndarray | None = None  # the values of a column that was dropped as an id
    codes: tuple[float, ...] = ()  # the numbers that were found to mark a gap

    @property
    def is_feature(self) -> bool:
        return self.name in ("numeric", "categorical")


def find_column(columns: Sequence[Column], wanted: str | int, option: str) -> Column:
    """Return the column with a name (in any case), at a position from 1, or the last one."""
    text = as_text(str(wanted))
    named = _columns_named(columns, text) if isinstance(wanted, str) else []
    if len(named) > 1:
        positions = listing(column.position for column in named)
        raise ValueError(f"Columns {positions} are all named {text!r}. Give {option} a position.")
    if named:
        return named[0]
    if normalize_name(text) == "last":
        return columns[-1]
    if text.isdecimal() and 1 <= int(text) <= len(columns):
        return columns[int(text) - 1]
    raise ValueError(
        f"{option} {quote(text)} is no column name, nor a position from 1 to {len(columns)}. "
        f"{_suggest_name(columns, text)}"
    )


def _columns_named(columns: Sequence[Column], name: str) -> list[Column]:
    """Return the columns that the file gives this name, in just this letter case if there are."""
    found = [column for column in columns if column.name == name]
    if not found:
        key = normalize_name(name)
        found = [column for column in columns if normalize_name(column.name) == key]
    if not found:
        return []
    # A name that the file repeats has had its position added.
    repeats = [each for each in columns if each.name == f"{found[0].name} (column {each.position})"]
    return found + repeats


def _suggest_name(columns: Sequence[Column], text: str) -> str:
    names = {normalize_name(column.name): column.name for column in columns if column.has_name}
    key = normalize_name(text)
    similar = [name for name in names if key in name.split()] or get_close_matches(key, names)
    if similar:
        return f"Did you mean {names[similar[0]]!r}?"
    if not names:
        return "The columns are unnamed (--header)."
    return f"The columns are {listing(map(quote, names.values()), _MOST_NAMES_LISTED)}."


def read_named_columns(
    options: Mapping[Column, str],
    kinds: Mapping[Column, str],
    task: str | None,
    scoring: ScoringOption | None,
    parser: ColumnParser,
) -> tuple[dict[Column, Role], IntArray]:
    """Read the columns that the options "target", "groups", "time" and "drop" name.

    Return their roles, and the indices of the rows that have a value in each, sorted by time.
    """
    roles = {}
    n_rows = len(next(iter(options)).cells)
    rows = np.arange(n_rows)
    for column, option in options.items():
        role = _read_named_column(column, option, kinds.get(column), task, scoring, parser)
        roles[column] = role
        if role.values is None:
            continue
        rows = _drop_rows_with_gaps(rows, column, role.values, parser.log)
        if len(rows) < 2:
            raise ValueError(f"Too few rows have a value in {column}. Check --{option}.")
        if option == "time":
            rows = rows[np.argsort(role.values[rows], kind="stable")]
    return roles, rows


def _read_named_column(
    column: Column,
    option: str,
    kind: str | None,
    task: str | None,
    scoring: ScoringOption | None,
    parser: ColumnParser,
) -> Role:
    if option == "target":
        task, values = read_target(column, kind, task, scoring, parser)
        return Role("target", task, values)
    if option == "groups":
        labels = parser.parse(column, "categorical")
        return Role("groups", "rows of one group stay in one fold", labels)
    if option == "time":
        return Role("time", "the rows are sorted by it", parser.parse(column, "numeric"))
    return Role("dropped", "as asked (--drop)")


def _drop_rows_with_gaps(rows: IntArray, column: Column, values: np.ndarray, log: Log) -> IntArray:
    """A target, a group or a time cannot be imputed."""
    is_missing = pd.isna(values[rows])
    if is_missing.any():
        numbers = sorted(column.row_numbers[i] for i in rows[is_missing])
        dropped = count(len(numbers), "row")
        log.warn(f"Dropped {dropped} with no value in {column}: {list_rows(numbers)}.")
    return rows[~is_missing]


def read_other_columns(
    columns: Sequence[Column],
    named: Mapping[Column, Role],
    kinds: Mapping[Column, str],
    rows: IntArray,
    all_numeric: bool,
    parser: ColumnParser,
) -> dict[Column, Role]:
    """Return the role of every column in the file's order, given those that options have named."""
    has_header = any(column.has_name for column in columns)
    warnings = parser.log.warnings
    roles = {}
    for column in columns:
        if column in named:
            roles[column] = named[column]
            continue
        n_warnings = len(warnings)
        is_positional = all_numeric and _may_be_positional(column, has_header)
        roles[column] = _read_feature(column, kinds.get(column), rows, is_positional, parser)
        if roles[column].values is None:
            del warnings[n_warnings:]  # How a dropped column was read does not matter.
    return roles


def _may_be_positional(column: Column, has_header: bool) -> bool:
    """Whether a column may be a pixel or a time step, and not an empty column for remarks."""
    if not has_header or any(cell != "" for cell in column.cells):
        return True
    return column.has_name and bool(_NUMBERED_NAME.fullmatch(column.name))


def _read_feature(
    column: Column, kind: str | None, rows: IntArray, is_positional: bool, parser: ColumnParser
) -> Role:
    """Return the role of a column that may be a feature, judged on the rows in use."""
    values = parser.parse(column, kind)
    if values is None:
        return Role("dropped", "it holds dates (--time, --numeric)")
    # A pixel or a time step stays even if it is constant, or the others would shift.
    keeps_place = is_positional and values.dtype != object
    present, n_distinct = present_values(values[rows])
    if n_distinct == 0:
        return (
            Role("numeric", "no values", values) if keeps_place else Role("dropped", "it is empty")
        )
    if n_distinct == 1 and not keeps_place:
        return _role_of_one_value(values, has_gaps=len(present) < len(rows))

    may_be_id = kind is None and (not keeps_place or n_distinct == len(rows))
    if may_be_id and (role := _role_of_id(column, values, present, n_distinct)):
        return role
    if values.dtype == object:
        return Role("categorical", count(n_distinct, "label"), values)
    cleaned = replace_missing_codes(column, values, parser.markers, parser.log)
    codes = set(values[np.isnan(cleaned) & ~np.isnan(values)].tolist())
    return Role("numeric", _describe_numbers(cleaned[rows]), cleaned, codes=tuple(sorted(codes)))


def _role_of_one_value(values: np.ndarray, *, has_gaps: bool) -> Role:
    if values.dtype == object and has_gaps:
        # A tick or a blank is a feature too.
        return Role("categorical", "one label or none", np.where(pd.isna(values), NO_LABEL, values))
    return Role("dropped", "it is constant")


def _role_of_id(
    column: Column, values: np.ndarray, present: np.ndarray, n_distinct: int
) -> Role | None:
    """Drop an id, or make a category of one with few numbers. Return None for other columns."""
    is_numeric = values.dtype != object
    if reason := why_identifier(column, *present_values(values)):
        _check_not_amounts(column, present)
        option = "--numeric" if is_numeric else "--categorical"
        return Role("dropped", f"{reason} ({option} keeps it)", ids=values)
    if is_numeric and has_id_name(column) and not (present % 1).any():
        labels = [None if np.isnan(value) else as_text(value) for value in values]
        return Role("categorical", count(n_distinct, "label"), np.array(labels, dtype=object))
    return None


def _check_not_amounts(column: Column, labels: np.ndarray) -> None:
    """Raise if the only sign of an id is that the file stores its numbers as text."""
    if column.stored_as != "text" or labels.dtype != object or has_id_or_subject_name(column):
        return
    have_one_length = len(set(map(len, labels))) == 1
    if have_one_length or not all(map(_AMOUNT.fullmatch, labels)):
        return
    if not why_identifier(column, *present_values(labels.astype(float))):
        raise ValueError(
            f"The file stores the numbers of {column} as text. Use --numeric {column.position} "
            f"if they are amounts, or --drop {column.position} if they are ids."
        )


def _describe_numbers(values: FloatArray) -> str:
    present, n_distinct = present_values(values)
    span = f" from {present.min():.6g} to {present.max():.6g}" if n_distinct else ""
    return count(n_distinct, "value") + span


def group_by_repeated_id(
    roles: dict[Column, Role], ids: Mapping[Column, np.ndarray], log: Log
) -> dict[Column, Role]:
    """Return the roles with the id that repeats, if one does, as the groups."""
    column = find_group_column(ids)
    if column is None:
        return roles
    log.note(
        f"The id in {column} repeats, so rows that share it stay together, as one case "
        f"(--drop {column.position} ignores it, and --categorical or --numeric makes it a feature)."
    )
    all_ids = roles[column].ids
    assert all_ids is not None
    return roles | {column: Role("groups", "an id that repeats", group_labels(column, all_ids))}
