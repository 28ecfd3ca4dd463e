"""Recognise dates, periods and durations, and read them as numbers."""

import datetime
import re
from collections.abc import Collection, Sequence
from functools import partial

import numpy as np
import pandas as pd

from vrmlib._checks import FloatArray
from vrmlib._input.words import as_text
from vrmlib.datasets._tables.grid import Cell, Column

_EPOCH = datetime.date(1970, 1, 1)
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_MONTH_NAME = rf"(?:{'|'.join(_MONTHS)})[a-z]*\.?"
_YEAR = r"(?:\d\d){1,2}"

_DATE = re.compile(
    r"(?i)(?:"
    r"\d{4}([-/.])\d\d?\1\d\d?"  # 2024-01-31
    rf"|\d\d?([-/.])\d\d?\2{_YEAR}"  # 31.01.2024, 1/31/24
    r"|\d{4}-[01]\d"  # 2024-01
    rf"|(?:\d\d?[- ])?{_MONTH_NAME}[- ](?:\d\d?,? )?{_YEAR}"  # 31 Jan 2024, January 31, 2024
    r")(?:[T ,]+\d\d?:\d\d.*)?"  # and perhaps a time of day
)
# The first two parts of a date such as 31.01.2024, which are the day and month in either order.
_DAY_AND_MONTH = re.compile(r"^(\d\d?)[-/.](\d\d?)[-/.]")
# "Jan-24", in which pandas would take the year for a day.
_MONTH_AND_SHORT_YEAR = re.compile(r"[^\W\d]{3}-\d\d")

_PART_OF_YEAR = (
    r"(?:q(?P<quarter>[1-4])"  # Q1
    r"|w(?P<week>\d\d?)(?:-?(?P<day>[1-7]))?"  # W05, W05-3
    rf"|m?(?P<month>\d\d?|{_MONTH_NAME}))"  # M01, 01, Jan
)
_YEAR_THEN_PART = re.compile(rf"(?i)(?P<year>\d{{4}})(?:[-/: ]+|(?=[a-z])){_PART_OF_YEAR}")
_PART_THEN_YEAR = re.compile(rf"(?i){_PART_OF_YEAR}[-/, ]+(?P<year>\d{{4}})")

_DURATION = re.compile(
    r"(?a)(\d{1,4} days? )?\d{1,5}(:[0-5]\d){1,2}(\.\d+)?"  # 1:30, 2 days 1:02:30.5
    r"|(\d{1,5}[hms] ?){2,3}"  # 1h 30m
)
_MINUTES_AND_SECONDS = re.compile(r"\d+:[^:]+")


def is_duration(cell: Cell) -> bool:
    return bool(_DURATION.fullmatch(str(cell)))


def read_durations(column: Column, distinct: Collection[Cell]) -> FloatArray:
    """Return a column of durations in seconds, with 1:30 as 90."""
    durations = pd.to_timedelta([_with_hours(str(cell)) for cell in distinct])
    return _map_cells(column, distinct, durations.total_seconds())


def _with_hours(duration: str) -> str:
    return f"0:{duration}" if _MINUTES_AND_SECONDS.fullmatch(duration) else duration


def are_mostly_dates(distinct: Collection[Cell]) -> bool:
    n_dates = sum(bool(_DATE.fullmatch(as_text(cell))) for cell in distinct)
    return n_dates > len(distinct) / 2


def find_day_order(column: Column, distinct: Sequence[Cell], usual: bool | None) -> bool | None:
    """Return whether the day comes first, or None if no date depends on that.

    The ``usual`` order, if one is known, holds unless the column disproves it.
    """
    texts = pd.Series([as_text(cell) for cell in distinct], dtype=object)
    # pandas would settle the order of day and month cell by cell, so the column must prove it.
    parts = texts.str.extract(_DAY_AND_MONTH).dropna().astype(int)
    day_first = bool((parts[0] > len(_MONTHS)).any())
    month_first = bool((parts[1] > len(_MONTHS)).any())
    if day_first != month_first:
        return day_first
    swappable = parts.index[parts[0] != parts[1]]
    if not len(swappable):
        return None
    if usual is None or (day_first and month_first):
        raise ValueError(
            f"{column.locate(distinct[swappable[0]])} can be read in two ways. "
            "Give the --date-format, such as '%d/%m/%Y' or '%m/%d/%Y'."
        )
    return usual


def read_dates(
    column: Column, distinct: Sequence[Cell], date_format: str | None, day_first: bool
) -> FloatArray:
    """Return a column of dates as days since 1970, given its distinct cells that are present."""
    texts = pd.Series([as_text(cell) for cell in distinct], dtype=object)
    dates = _parse_dates(texts, date_format, day_first)
    if dates.isna().any():
        place = column.locate(distinct[dates.isna().argmax()])
        raise ValueError(f"{place} is no date like the others. Correct it, or give --date-format.")
    days = (dates - pd.Timestamp(0, tz="UTC")) / pd.Timedelta(days=1)
    return _map_cells(column, distinct, days)


def _parse_dates(texts: pd.Series, date_format: str | None, day_first: bool) -> pd.Series:
    """Return the dates, with NaT for a text that is no date like the others."""
    parse = partial(pd.to_datetime, texts, dayfirst=day_first, errors="coerce", utc=True)
    if date_format:
        return parse(format=date_format)
    dates = parse(format="%b-%y" if _MONTH_AND_SHORT_YEAR.fullmatch(texts[0]) else "mixed")
    return dates.where([_is_safe_to_parse(text, day_first) for text in texts])


def _is_safe_to_parse(text: str, day_first: bool) -> bool:
    # With the day first, pandas would also swap the parts of 2024-01-02.
    starts_with_year = text[:4].isdigit()
    return bool(_DATE.fullmatch(text)) and not (day_first and starts_with_year)


def read_periods(column: Column, distinct: Sequence[Cell]) -> FloatArray | None:
    """Return quarters, months or ISO weeks as their first days since 1970; None for other cells."""
    first_days = [_first_day_of_period(as_text(cell)) for cell in distinct]
    days = [(day - _EPOCH).days for day in first_days if day is not None]
    if len(days) <= len(distinct) / 2:
        return None
    if None in first_days:
        place = column.locate(distinct[first_days.index(None)])
        raise ValueError(f"{place} is no period like the others. Correct it, or use --missing.")
    return _map_cells(column, distinct, days)


def _first_day_of_period(text: str) -> datetime.date | None:
    match = _YEAR_THEN_PART.fullmatch(text) or _PART_THEN_YEAR.fullmatch(text)
    if match is None:
        return None
    year = int(match["year"])
    try:
        if match["week"]:
            return datetime.date.fromisocalendar(year, int(match["week"]), int(match["day"] or 1))
        if match["quarter"]:
            return datetime.date(year, 3 * int(match["quarter"]) - 2, 1)
        return datetime.date(year, _month_number(match["month"]), 1)
    except ValueError:  # Such as week 60.
        return None


def _month_number(month: str) -> int:
    return int(month) if month.isdecimal() else _MONTHS.index(month[:3].lower()) + 1


def _map_cells(column: Column, distinct: Collection[Cell], values: Collection[float]) -> FloatArray:
    """Return the value of each of the column's cells, given those of the distinct ones."""
    value_of = dict(zip(distinct, values, strict=True))
    return np.array([value_of.get(cell) for cell in column.cells], dtype=float)
