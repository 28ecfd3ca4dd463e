"""Read the target, and decide between classification and regression."""

import re
from collections.abc import Callable
from typing import TypeAlias

import numpy as np
import pandas as pd

from vrmlib._checks import FloatArray
from vrmlib._input.task import guess_task, possible_tasks, task_of_scorer
from vrmlib._input.words import as_text, quote
from vrmlib.datasets._tables.grid import Column, Log
from vrmlib.datasets._tables.missing import MissingMarkers, replace_missing_codes
from vrmlib.datasets._tables.values import ColumnParser, present_values, unify_case

ScoringOption: TypeAlias = str | Callable[..., float]

# A whole number with no unit and no grouped digits: "3", "3.0", "3e+00".
_PLAIN_INTEGER = re.compile(r"[-+]?\d{1,15}([.,]\d*)?([eE]\+?0\d)?")
# In shorter labels, such as the genotypes "AA" and "Aa", letter case may carry the meaning.
_FEWEST_LETTERS_OF_A_WORD = 3


def read_target(
    column: Column,
    kind: str | None,
    task: str | None,
    scoring: ScoringOption | None,
    parser: ColumnParser,
) -> tuple[str, np.ndarray]:
    """Return the task and the target's values."""
    log = parser.log
    values = _read_values(column, kind, task, scoring, parser)
    present, n_distinct = present_values(values)
    if n_distinct < 2:
        held = f"only {quote(present[0])}" if n_distinct else "no values"
        raise ValueError(f"The target, {column}, holds {held}. Check --target.")

    too_varied_for_classes = n_distinct > max(len(present) / 2, 2)
    if too_varied_for_classes and task is None and kind is None and _are_digit_labels(present):
        log.note(f"Read {column} as numbers after all, since it is too varied for classes.")
        return read_target(column, "numeric", task, scoring, parser)

    task = task or _choose_task(column, present, n_distinct, scoring)
    summary = f"{column} holds {n_distinct:,} different {_describe_values(present)}"
    if task == "classification" and too_varied_for_classes:
        raise _too_many_classes_error(column, summary, log)
    log.note(f"The task is {task} (--task): {summary}.")
    if task == "classification" and values.dtype != object:
        values = _numbers_as_classes(column, values, present)
    return task, values


def _read_values(
    column: Column,
    kind: str | None,
    task: str | None,
    scoring: ScoringOption | None,
    parser: ColumnParser,
) -> np.ndarray:
    """Return numbers without their codes for a gap, or labels in one spelling each."""
    values = parser.parse(column, "numeric" if task == "regression" else kind)
    if values is None:
        raise ValueError(f"The target, {column}, holds dates. Check --target and --task.")
    if values.dtype != object:
        present, _ = present_values(values)
        tasks = (task,) if task else possible_tasks(present, scoring)
        return replace_missing_codes(
            column, values, parser.markers, parser.log, may_be_classes="classification" in tasks
        )
    if kind is not None:
        return values
    _refuse_missing_markers(column, values, parser.markers)
    return _merge_spellings(column, values, parser.log)


def _refuse_missing_markers(column: Column, labels: np.ndarray, markers: MissingMarkers) -> None:
    """Raise if a class may be a mark for a missing value. "None" and "unknown" may be answers."""
    distinct = pd.Series(labels).dropna().unique().tolist()
    for label in filter(markers.means_missing, distinct):
        may_be_answer = label.isalpha() and label.casefold() != "missing"
        is_sign = label == "-" and "+" in distinct
        if not (may_be_answer or is_sign):
            raise ValueError(
                f"The target, {column}, holds {label!r}. If it marks a gap, use "
                f"--missing={label!r}; if it is a class, --not-missing={label!r}."
            )


def _merge_spellings(column: Column, labels: np.ndarray, log: Log) -> np.ndarray:
    """Make one class of a word in lower, upper and title case. Raise for "a" and "A", or "Aa"."""
    by_frequency = pd.Series(labels).value_counts().index.tolist()
    usual_spelling = dict(zip(by_frequency, unify_case(by_frequency), strict=True))
    for label, usual in usual_spelling.items():
        if label == usual:
            continue
        pair = f"{quote(usual)} and {quote(label)}"
        if not _are_one_word(label, usual):
            raise ValueError(
                f"The target, {column}, holds both {pair}. If they are one class, correct the "
                f"file; if they are two, use --categorical {column.position}."
            )
        log.note(f"Read {pair} in {column} as one class (--categorical keeps them apart).")
    return np.array([usual_spelling.get(label) for label in labels], dtype=object)


def _are_one_word(label: str, other: str) -> bool:
    n_letters = sum(map(str.isalpha, label))
    ordinary_cases = {label.lower(), label.upper(), label.title(), label.capitalize()}
    return n_letters >= _FEWEST_LETTERS_OF_A_WORD and {label, other} <= ordinary_cases


def _are_digit_labels(present: np.ndarray) -> bool:
    return present.dtype == object and all(map(str.isdecimal, present))


def _choose_task(
    column: Column, present: np.ndarray, n_distinct: int, scoring: ScoringOption | None
) -> str:
    # In a file, two values are two labels, even if they are written as fractions.
    if n_distinct == 2 and task_of_scorer(scoring) != "regression":
        return "classification"
    return guess_task(present, scoring, name=f"The target {column}")


def _describe_values(present: np.ndarray) -> str:
    if present.dtype == object:
        return "labels"
    return "numbers" if (present % 1).any() else "whole numbers"


def _too_many_classes_error(column: Column, summary: str, log: Log) -> ValueError:
    """Repeat why the column was read as labels, since the log is lost with the error."""
    causes = [text for text in log.notes + log.warnings if f"{column} as labels" in text]
    fault = f"The target {summary}: too many for classes (--target, --task)."
    return ValueError(" ".join([fault, *causes]))


def _numbers_as_classes(column: Column, values: FloatArray, present: FloatArray) -> np.ndarray:
    """Keep the classes as numbers if all are written as integers, or else as they are spelt."""
    first_cells = dict(zip(reversed(values.tolist()), reversed(column.cells), strict=True))
    spelling = {value: as_text(first_cells[value]) for value in set(present.tolist())}
    are_whole = not (present % 1).any()
    if are_whole and all(map(_PLAIN_INTEGER.fullmatch, spelling.values())):
        return values
    return np.array([spelling.get(value) for value in values.tolist()], dtype=object)
