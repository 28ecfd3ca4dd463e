"""The cells of a table: what they hold, and where they stand."""

import datetime
import decimal
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

from vrmlib._input.words import as_text, listing, quote

# A float is a cell that the file itself stores as a number, so no decimal mark is in doubt.
Cell: TypeAlias = str | float

_COMMENT = re.compile(r"[#%]+( |$)|#+[A-Za-z](?![A-Z/])|%[A-Za-z]|//")


class Row(NamedTuple):
    """A row's cells, and its number as an editor or a spreadsheet shows it."""

    number: int
    cells: tuple[Cell, ...]

    def at(self, index: int) -> Cell:
        return self.cells[index] if index < len(self.cells) else ""

    @property
    def filled(self) -> list[Cell]:
        return [cell for cell in self.cells if cell != ""]

    @property
    def is_comment(self) -> bool:
        return bool(_COMMENT.match(str(self.cells[0])))


@dataclass(frozen=True, eq=False)
class Column:
    """A column as it stands in the file, before its cells are given a meaning."""

    position: int
    name: str
    has_name: bool
    cells: Sequence[Cell]
    row_numbers: Sequence[int]
    stored: str | None  # "labels" or "text", where the file gives the column such a type

    def __str__(self) -> str:
        return f"column {quote(self.name)}" if self.has_name else f"column {self.position}"

    def locate(self, cell: Cell) -> str:
        """Say where a value first stands."""
        return f"{quote(cell)} in row {self.row_numbers[self.cells.index(cell)]} of {self}"


class Log:
    """The decisions made while reading, and the doubts that remain."""

    def __init__(self) -> None:
        self.notes: list[str] = []
        self.warnings: list[str] = []
        self.note, self.warn = self.notes.append, self.warnings.append


def as_cell(value: Any) -> Cell:
    """Convert a value from a spreadsheet or a Parquet file."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | decimal.Decimal) and value == int(value) and abs(int(value)) > 2**53:
        return str(int(value))  # an id, which a float would merge with its neighbours
    if isinstance(value, int | float | decimal.Decimal):
        return "" if math.isnan(value) else float(value)
    if isinstance(value, datetime.timedelta):
        return value.total_seconds()
    return "" if value is None else str(value).strip()


def fold(name: Cell) -> str:
    """Return a name without its case, and with underscores as spaces."""
    return as_text(as_text(name).replace("_", " ")).casefold()


def name_rows(numbers: Sequence[int]) -> str:
    return f"row{'' if len(numbers) == 1 else 's'} {listing(numbers)}"
