"""Decide what each column is for: the target, a feature, or nothing."""

import re
from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from typing import NamedTuple

import numpy as np
import pandas as pd

from vrmlib._input.task import guess_task
from vrmlib._input.words import as_text, count, listing, quote
from vrmlib.datasets._tables.cells import Column, fold, name_rows
from vrmlib.datasets._tables.identifiers import has_id_name, may_be_identifier, why_identifier
from vrmlib.datasets._tables.values import Interpreter

_INTEGER = re.compile(r"[-+]?\d{1,15}([.,]\d*)?([eE]\+?0\d)?")
_USES = {
    "groups": ("groups", "rows of one group stay in one fold", "categorical"),
    "time": ("time", "the rows are sorted by it", "numeric"),
    "drop": ("dropped", "as asked (--drop)", None),
}


class Role(NamedTuple):
    """What a column became, and why. ``values`` covers every row, and is None if it was dropped."""

    name: str
    detail: str
    values: np.ndarray | None = None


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
    uses: Mapping[Column, str], kinds: Mapping[Column, str], task: str | None, reader: Interpreter
) -> tuple[dict[Column, Role], np.ndarray]:
    """Return the roles that options give, and the positions of the usable rows, sorted by time."""
    roles, rows = {}, np.arange(len(next(iter(uses)).cells))
    for column, use in uses.items():
        if use == "target":
            roles[column] = _read_target(column, kinds.get(column), task, reader)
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


def _present(values: np.ndarray) -> tuple[np.ndarray, int]:
    """Return the values that are not missing, and how many different ones there are."""
    present = values[~(pd.isna(values) if values.dtype == object else np.isnan(values))]
    return present, len(set(present.tolist()))


def _read_target(column: Column, kind: str | None, task: str | None, reader: Interpreter) -> Role:
    """Return the target's role, whose detail is the task."""
    values = reader.read(column, "numeric" if task == "regression" else kind)
    if values is None:
        raise ValueError(f"The target, {column}, holds dates. Check --target and --task.")
    present, n_distinct = _present(values)
    if n_distinct < 2:
        held = f"only {quote(present[0])}" if n_distinct else "no values"
        raise ValueError(f"The target, {column}, holds {held}. Check --target.")
    is_text, are_too_many = values.dtype == object, n_distinct > max(len(present) / 2, 2)
    if is_text and are_too_many and not (task or kind) and all(map(str.isdecimal, present)):
        reader.log.warn(f"Read {column} as numbers after all, since it is too varied for classes.")
        return _read_target(column, "numeric", task, reader)
    if task is None:
        # Two values are two labels, however they are written.
        is_binary = n_distinct == 2
        task = "classification" if is_binary else guess_task(present, name=f"The target {column}")
    noun = "labels" if is_text else "numbers" if (present % 1).any() else "whole numbers"
    held = f"{column} holds {n_distinct:,} different {noun}"
    if task == "classification" and are_too_many:
        cause = "".join(f" {text}" for text in reader.log.warnings if str(column) in text)
        raise ValueError(f"The target {held}: too many for classes (--target, --task).{cause}")
    reader.log.note(f"The task is {task} (--task): {held}.")
    if task == "classification" and not is_text:
        spelling = dict(zip(values.tolist()[::-1], map(as_text, column.cells[::-1]), strict=True))
        # A class is an integer only if it is written as one.
        if noun == "numbers" or not all(_INTEGER.fullmatch(spelling[v]) for v in set(present)):
            values = np.array([None if np.isnan(v) else spelling[v] for v in values], dtype=object)
    return Role("target", task, values)


def read_feature(
    column: Column, kind: str | None, rows: np.ndarray, all_numeric: bool, reader: Interpreter
) -> Role:
    """Return the role of a column that no option gives a use, judged on the rows in use."""
    if (values := reader.read(column, kind)) is None:
        return Role("dropped", "it holds dates (--time, --numeric)")
    found = "categorical" if values.dtype == object else "numeric"
    used, n_used = _present(values[rows])
    is_held = all_numeric and found == "numeric"
    if n_used == 1 and found == "categorical" and len(used) < len(rows):
        # A tick or a blank is a feature too.
        return Role(found, "one label or none", np.where(pd.isna(values), "(none)", values))
    if n_used < 2 - is_held:
        return Role("dropped", "it is constant" if n_used else "it is empty")
    if kind is None and not (is_held and n_used < len(rows)):
        present, n_distinct = _present(values)
        reason = why_identifier(column, present, n_distinct)
        is_code = has_id_name(column) and (found == "categorical" or not (used % 1).any())
        if (reason or is_code) and n_used < len(used):
            seen = f"Found {count(len(used) - n_used, 'repeated value')} in the id {column}."
            reader.log.warn(f"{seen} If such rows share a subject, use --groups {column.position}.")
        if reason:
            return Role("dropped", f"{reason} (--{found} keeps it)")
        if is_code and found == "numeric":
            labels = [None if np.isnan(value) else as_text(value) for value in values]
            found, values = "categorical", np.array(labels, dtype=object)
        elif found == "numeric" and may_be_identifier(column, present, n_distinct):
            remedy = f"If so, use --drop {column.position} or --time {column.position}."
            reader.log.warn(f"Kept {column} as a feature, but it may be an id or a time. {remedy}")
    span = "" if found == "categorical" else f" from {used.min():.6g} to {used.max():.6g}"
    return Role(found, count(n_used, "value" if span else "label") + span, values)
