"""What the reader works on: a file's cells, rows and columns, the limits on them, and the log."""

import datetime
import decimal
import math
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from vrmlib._input.words import as_text, listing, quote

MAX_BYTES = 400_000_000
MAX_CELLS = 20_000_000
MAX_COLUMNS = 16_384

SAVE_IN_KNOWN_FORMAT = "Save the table as CSV, TSV, Excel or Parquet"

# A float is a cell that the file itself stores as a number, so no decimal mark is in doubt.
Cell: TypeAlias = str | float

# Above this, a float cannot tell a whole number from its neighbours.
_LARGEST_EXACT_INTEGER = 2**53
_COMMENT_START = re.compile(
    r"[#%]+( |$)"  # "# remark"
    r"|#+[A-Za-z](?![A-Z/])"  # "#remark", but not a spreadsheet's "#N/A" or "#REF!"
    r"|%[A-Za-z]"
    r"|//"
)


class FileRow(NamedTuple):
    """A row's cells, and its number as an editor or a spreadsheet shows it."""

    number: int
    cells: tuple[Cell, ...]

    def at(self, index: int) -> Cell:
        """Return a cell, which is blank past the end of the row."""
        return self.cells[index] if index < len(self.cells) else ""

    @property
    def filled(self) -> list[Cell]:
        return [cell for cell in self.cells if cell != ""]

    @property
    def has_comment_mark(self) -> bool:
        return bool(_COMMENT_START.match(str(self.cells[0])))

    @property
    def starts_with_key(self) -> bool:
        """Whether the row starts as metadata do, with a cell such as "Exported:"."""
        return str(self.filled[0]).endswith(":")


class Grid(NamedTuple):
    """A file's rows. ``names`` is set where the format itself tells names from data."""

    rows: list[FileRow]
    delimiter: str | None = None
    names: list[str] | None = None
    categorical: Collection[int] = ()  # the columns that the file declares to be categories


@dataclass(frozen=True, eq=False)
class Column:
    """A column as it stands in the file, before its cells are given a meaning."""

    position: int  # from 1
    name: str
    has_name: bool
    cells: Sequence[Cell]
    row_numbers: Sequence[int]
    stored_as: str | None  # "labels" or "text", where the file gives the column such a type

    def __str__(self) -> str:
        return f"column {quote(self.name)}" if self.has_name else f"column {self.position}"

    def first_row_with(self, cell: Cell) -> int:
        return self.row_numbers[self.cells.index(cell)]

    def locate(self, cell: Cell) -> str:
        """Say where a value first stands."""
        return f"{quote(cell)} in row {self.first_row_with(cell)} of {self}"


class CellError(ValueError):
    """A cause and a remedy, kept apart since a file to predict on has other remedies."""

    def __init__(self, cause: str, remedy: str) -> None:
        super().__init__(cause, remedy)
        self.cause = cause

    def __str__(self) -> str:
        return " ".join(self.args)


@dataclass
class Log:
    """The decisions made while reading, and the doubts that remain."""

    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def note(self, text: str) -> None:
        self.notes.append(text)

    def warn(self, text: str) -> None:
        self.warnings.append(text)


def as_cell(value: object) -> Cell:
    """Convert a value from a format that has types, such as a workbook or Parquet."""
    if isinstance(value, float):
        return "" if math.isnan(value) else float(value)
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | decimal.Decimal):
        whole = int(value)
        is_long_id = value == whole and abs(whole) > _LARGEST_EXACT_INTEGER
        return str(whole) if is_long_id else float(value)
    if isinstance(value, datetime.timedelta):
        return value.total_seconds()
    return "" if value is None else str(value).strip()


def as_list(given: str | int | Iterable[str | int] | None) -> list[str | int]:
    """Accept none, one or several values of an option."""
    if given is None:
        return []
    if isinstance(given, str) or not isinstance(given, Iterable):
        return [given]
    return list(given)


def normalize_name(name: Cell) -> str:
    """Return a name without its case, and with underscores as spaces."""
    spaced = as_text(name).replace("_", " ")
    return as_text(spaced).casefold()


def list_rows(numbers: Sequence[int]) -> str:
    """Return "row 3" or "rows 3, 5"."""
    noun = "row" if len(numbers) == 1 else "rows"
    return f"{noun} {listing(numbers)}"


def check_size(*, n_cells: int = 0, n_columns: int = 0, n_bytes: int = 0) -> None:
    if n_bytes > MAX_BYTES or n_cells > MAX_CELLS or n_columns > MAX_COLUMNS:
        raise too_large_error()


def too_large_error() -> ValueError:
    return ValueError(
        f"The file is over the limit of {MAX_BYTES / 1e6:g} MB, {MAX_CELLS:,} cells or "
        f"{MAX_COLUMNS:,} columns, once unpacked. Save a part, or load it yourself and call "
        "vrmlib.compare. In a workbook, a stray cell far from the table counts too."
    )
