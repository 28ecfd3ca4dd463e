"""What every format is read into, and the limits on its size."""

from collections.abc import Collection
from typing import NamedTuple

from vrmlib.datasets._tables.cells import Row

MAX_BYTES = 400_000_000
MAX_CELLS = 20_000_000
MAX_COLUMNS = 16_384

FORMATS = "Save the table as CSV, TSV, Excel or Parquet"


class Grid(NamedTuple):
    """A file's rows. ``names`` is set where the format itself tells names from data."""

    rows: list[Row]
    delimiter: str | None = None
    names: list[str] | None = None
    labelled: Collection[int] = ()  # the columns that the file declares to be categories


def check_size(n_cells: int = 0, n_columns: int = 0, n_bytes: int = 0) -> None:
    if n_bytes > MAX_BYTES or n_cells > MAX_CELLS or n_columns > MAX_COLUMNS:
        raise too_large()


def too_large() -> ValueError:
    return ValueError(
        f"The file is over the limit of {MAX_BYTES / 1e6:g} MB, {MAX_CELLS:,} cells or "
        f"{MAX_COLUMNS:,} columns, once unpacked. Save a part, or load it yourself and call "
        "vrmlib.compare. In a workbook, a stray cell far from the table counts too."
    )
