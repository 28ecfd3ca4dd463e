"""Recognise dates, periods and durations, and read them as numbers."""

import datetime
import re
from collections.abc import Collection

import numpy as np
import pandas as pd

from vrmlib._checks import FloatArray
from vrmlib._input.words import as_text
from vrmlib.datasets._tables.cells import Cell, Column

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_MONTH = rf"(?:{'|'.join(_MONTHS)})[a-z]*\.?"
_DATE = re.compile(
    rf"(?i)(?:\d{{4}}([-/.])\d\d?\1\d\d?|\d\d?([-/.])\d\d?\2(?:\d\d){{1,2}}|\d{{4}}-[01]\d"
    rf"|(?:\d\d?[- ])?{_MONTH}[- ](?:\d\d?,? )?(?:\d\d){{1,2}})(?:[T ,]+\d\d?:\d\d.*)?"
)
_DURATION = re.compile(r"(?a)(\d{1,4} days? )?\d{1,5}(:[0-5]\d){1,2}(\.\d+)?|(\d{1,5}[hms] ?){2,3}")

# A year with its quarter, month or ISO week, in either order: 2001 Q1, 2001M01, W05/2001.
_PART = (
    rf"(?:q(?P<quarter>[1-4])|w(?P<week>\d\d?)(?:-?(?P<day>[1-7]))?|m?(?P<month>\d\d?|{_MONTH}))"
)
_PERIODS = (
    re.compile(rf"(?i)(?P<year>\d{{4}})(?:[-/: ]+|(?=[a-z])){_PART}"),
    re.compile(rf"(?i){_PART}[-/, ]+(?P<year>\d{{4}})"),
)


def count_durations(words: Collection[Cell]) -> int:
    return sum(bool(_DURATION.fullmatch(str(word))) for word in words)


def read_seconds(column: Column, words: Collection[Cell]) -> FloatArray:
    """Return a column of durations in seconds, with 1:30 as 90."""
    spans = pd.to_timedelta([re.sub(r"^(?=\d+:[^:]+$)", "0:", str(word)) for word in words])
    return _spread(column, words, spans.total_seconds())


def are_dates(words: Collection[Cell]) -> bool:
    """Say whether most of some distinct cells are dates."""
    return 2 * sum(bool(_DATE.fullmatch(as_text(word))) for word in words) > len(words)


def read_days(column: Column, cells: list[Cell], date_format: str | None) -> FloatArray:
    """Return a column of dates as days since 1970, given its distinct cells that are present."""
    texts = pd.Series([as_text(cell) for cell in cells], dtype=object)
    # pandas would settle the order of day and month cell by cell, so the column must prove it.
    parts = texts.str.extract(r"^(\d\d?)[-/.](\d\d?)[-/.]").dropna().astype(int)
    day_first, month_first = map(bool, (parts > 12).any())
    if not date_format and day_first == month_first and len(odd := parts[parts[0] != parts[1]]):
        raise ValueError(
            f"{column.locate(cells[odd.index[0]])} can be read in two ways. "
            "Give the --date-format, such as '%d/%m/%Y' or '%m/%d/%Y'."
        )
    form = date_format or ("%b-%y" if re.fullmatch(r"[^\W\d]{3}-\d\d", texts[0]) else "mixed")
    dates = pd.to_datetime(texts, format=form, dayfirst=day_first, errors="coerce", utc=True)
    # With the day first, pandas would also swap the parts of 2024-01-02.
    strays = [not _DATE.fullmatch(text) or (day_first and text[:4].isdigit()) for text in texts]
    if (bad := dates.isna() | (np.array(strays) & (not date_format))).any():
        place = column.locate(cells[bad.argmax()])
        raise ValueError(f"{place} is no date like the others. Correct it, or give --date-format.")
    return _spread(column, cells, (dates - pd.Timestamp(0, tz="UTC")) / pd.Timedelta(days=1))


def read_periods(column: Column, cells: Collection[Cell]) -> FloatArray | None:
    """Return quarters, months or ISO weeks as their first days since 1970; None for other cells."""
    days = [_first_day(as_text(cell)) for cell in cells]
    if 2 * days.count(None) >= len(days):
        return None
    if None in days:
        place = column.locate(list(cells)[days.index(None)])
        raise ValueError(f"{place} is no period like the others. Correct it, or use --missing.")
    return _spread(column, cells, [(day - datetime.date(1970, 1, 1)).days for day in days if day])


def _first_day(text: str) -> datetime.date | None:
    if not (match := _PERIODS[0].fullmatch(text) or _PERIODS[1].fullmatch(text)):
        return None
    year, month = int(match["year"]), match["month"]
    try:
        if match["week"]:
            return datetime.date.fromisocalendar(year, int(match["week"]), int(match["day"] or 1))
        if match["quarter"]:
            return datetime.date(year, 3 * int(match["quarter"]) - 2, 1)
        number = int(month) if month.isdecimal() else _MONTHS.index(month[:3].lower()) + 1
        return datetime.date(year, number, 1)
    except ValueError:  # Such as week 60.
        return None


def _spread(column: Column, cells: Collection[Cell], values: Collection[float]) -> FloatArray:
    return np.array(list(map(dict(zip(cells, values, strict=True)).get, column.cells)), dtype=float)
