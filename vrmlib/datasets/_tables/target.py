"""Read the target, and decide whether it holds classes or amounts."""

import re
from typing import Any

import numpy as np
import pandas as pd

from vrmlib._input.task import guess_task, possible_tasks, task_of_scorer
from vrmlib._input.words import as_text, quote
from vrmlib.datasets._tables.cells import Column
from vrmlib.datasets._tables.gap_codes import without_gap_codes
from vrmlib.datasets._tables.values import Interpreter, in_one_case, present_values

_INTEGER = re.compile(r"[-+]?\d{1,15}([.,]\d*)?([eE]\+?0\d)?")


def read_target(
    column: Column, kind: str | None, task: str | None, scoring: Any, reader: Interpreter
) -> tuple[str, np.ndarray]:
    """Return the task and the target's values."""
    values = reader.read(column, "numeric" if task == "regression" else kind)
    if values is None:
        raise ValueError(f"The target, {column}, holds dates. Check --target and --task.")
    if values.dtype != object:
        tasks = (task,) if task else possible_tasks(present_values(values)[0], scoring)
        values = without_gap_codes(
            column, values, reader.markers, reader.log, may_be_classes="classification" in tasks
        )
    elif kind is None:
        _check_classes(column, values, reader)
        values = _merge_spellings(column, values, reader)
    present, n_distinct = present_values(values)
    if n_distinct < 2:
        held = f"only {quote(present[0])}" if n_distinct else "no values"
        raise ValueError(f"The target, {column}, holds {held}. Check --target.")
    is_text, are_too_many = values.dtype == object, n_distinct > max(len(present) / 2, 2)
    if is_text and are_too_many and not (task or kind) and all(map(str.isdecimal, present)):
        reader.log.note(f"Read {column} as numbers after all, since it is too varied for classes.")
        return read_target(column, "numeric", task, scoring, reader)
    if task is None and n_distinct == 2 and task_of_scorer(scoring) != "regression":
        task = "classification"  # Two values are two labels, however they are written.
    task = task or guess_task(present, scoring, name=f"The target {column}")
    noun = "labels" if is_text else "numbers" if (present % 1).any() else "whole numbers"
    held = f"{column} holds {n_distinct:,} different {noun}"
    if task == "classification" and are_too_many:
        said = reader.log.notes + reader.log.warnings
        cause = "".join(f" {text}" for text in said if f"{column} as labels" in text)
        raise ValueError(f"The target {held}: too many for classes (--target, --task).{cause}")
    reader.log.note(f"The task is {task} (--task): {held}.")
    if task == "classification" and not is_text:
        spelling = dict(zip(values.tolist()[::-1], map(as_text, column.cells[::-1]), strict=True))
        # A class is an integer only if it is written as one.
        if noun == "numbers" or not all(_INTEGER.fullmatch(spelling[v]) for v in set(present)):
            values = np.array([None if np.isnan(v) else spelling[v] for v in values], dtype=object)
    return task, values


def _check_classes(column: Column, labels: np.ndarray, reader: Interpreter) -> None:
    """Raise if a class may be a mark for a missing value. "None" and "unknown" may be answers."""
    distinct = pd.Series(labels).dropna().unique().tolist()
    for label in filter(reader.markers.means_missing, distinct):
        is_word = label.isalpha() and label.casefold() != "missing"
        if not (is_word or (label == "-" and "+" in distinct)):
            raise ValueError(
                f"The target, {column}, holds {label!r}. If it marks a gap, use "
                f"--missing={label!r}; if it is a class, --not-missing={label!r}."
            )


def _merge_spellings(column: Column, labels: np.ndarray, reader: Interpreter) -> np.ndarray:
    """Make one class of a word in lower, upper and title case. Raise for "a" and "A", or "Aa"."""
    by_count = pd.Series(labels).value_counts().index.tolist()
    spelling = dict(zip(by_count, in_one_case(by_count), strict=True))
    for label, usual in spelling.items():
        if label == usual:
            continue
        pair = f"{quote(usual)} and {quote(label)}"
        cases = {label.lower(), label.upper(), label.title(), label.capitalize()}
        if sum(map(str.isalpha, label)) < 3 or not {label, usual} <= cases:
            raise ValueError(
                f"The target, {column}, holds both {pair}. If they are one class, correct the "
                f"file; if they are two, use --categorical {column.position}."
            )
        reader.log.note(f"Read {pair} in {column} as one class (--categorical keeps them apart).")
    return np.array([spelling.get(label) for label in labels], dtype=object)
