"""Choose a sheet of an Excel or OpenDocument workbook, and read its cells."""

import io
import zipfile

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from vrmlib._input.words import listing, quote
from vrmlib.datasets._tables.grid import (
    SAVE_IN_KNOWN_FORMAT,
    FileRow,
    Grid,
    Log,
    as_cell,
    check_size,
    normalize_name,
    too_large_error,
)

# A sheet is chosen by its first rows, and the target's name is sought in the first of those.
_SAMPLE_ROWS = 200
_HEADER_ROWS = 50
# A header and two rows of data.
_FEWEST_ROWS_OF_A_TABLE = 3


def read_workbook(content: bytes, sheet: str | int | None, target: str, log: Log) -> Grid:
    try:
        _check_unpacked_size(content)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        names = workbook.sheet_names
        name = _choose_sheet(workbook, target) if sheet is None else _find_sheet(names, sheet)
        log.note(f"Read sheet {names.index(name) + 1} of {len(names)}, {quote(name)} (--sheet).")
        return Grid(_read_rows(workbook.get_sheet_by_name(name)))
    except (CalamineError, zipfile.BadZipFile) as error:
        if "limit exceeded" in str(error):
            raise too_large_error() from error
        raise ValueError(
            f"The file is an archive, or a damaged or locked workbook ({error}). "
            f"{SAVE_IN_KNOWN_FORMAT}."
        ) from error


def _check_unpacked_size(content: bytes) -> None:
    is_zipped = content.startswith(b"PK")
    if is_zipped:
        parts = zipfile.ZipFile(io.BytesIO(content)).infolist()
        check_size(n_bytes=sum(part.file_size for part in parts))


def _find_sheet(names: list[str], wanted: str | int) -> str:
    """Return the sheet with a name (in any case), or else at a position from 1."""
    by_position = {str(position): name for position, name in enumerate(names, 1)}
    by_name = {normalize_name(name): name for name in names}
    sheets = by_position | by_name
    key = normalize_name(str(wanted))
    if key not in sheets:
        raise ValueError(f"--sheet {wanted} is not among the sheets: {listing(map(quote, names))}")
    return sheets[key]


def _choose_sheet(workbook: CalamineWorkbook, target: str) -> str:
    """Return the only sheet that holds a table, or the only one whose table names the target.

    A hidden sheet counts only if no visible one will do.
    """
    names = workbook.sheet_names
    if len(names) == 1:
        return names[0]
    samples = {name: _read_rows(workbook.get_sheet_by_name(name), _SAMPLE_ROWS) for name in names}
    with_table = [name for name in names if _hold_a_table(samples[name])]
    with_target = [name for name in with_table if _name_the_target(samples[name], target)]
    candidates = with_target or with_table or names[:1]
    visible = _visible_sheets(workbook)
    candidates = [name for name in candidates if name in visible] or candidates
    if len(candidates) > 1:
        sheets = listing(map(quote, candidates))
        raise ValueError(f"Sheets {sheets} each hold a table. Name a --sheet.")
    return candidates[0]


def _visible_sheets(workbook: CalamineWorkbook) -> set[str]:
    sheets = workbook.sheets_metadata
    return {sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible}


def _hold_a_table(rows: list[FileRow]) -> bool:
    return sum(len(row.filled) > 1 for row in rows) >= _FEWEST_ROWS_OF_A_TABLE


def _name_the_target(rows: list[FileRow], target: str) -> bool:
    if target.isdecimal():  # A position is no name.
        return False
    name = normalize_name(target)
    return any(name in map(normalize_name, row.cells) for row in rows[:_HEADER_ROWS])


def _read_rows(sheet: CalamineSheet, n_rows: int | None = None) -> list[FileRow]:
    """Return the rows that are not blank, among the first ``n_rows`` or all."""
    last_row, last_column = sheet.end or (0, 0)
    height, width = last_row + 1, last_column + 1
    if n_rows is not None:
        height = min(height, n_rows)
    check_size(n_cells=height * width, n_columns=width)
    values = sheet.to_python(skip_empty_area=False, nrows=n_rows)
    for top_left, bottom_right in sheet.merged_cell_ranges or ():
        _fill_merged_range(values, top_left, bottom_right)
    rows = (FileRow(number, tuple(map(as_cell, cells))) for number, cells in enumerate(values, 1))
    return [row for row in rows if row.filled]


def _fill_merged_range(
    values: list[list], top_left: tuple[int, int], bottom_right: tuple[int, int]
) -> None:
    """Copy the value of a merged range, which its first cell holds, into its other cells."""
    (top, left), (bottom, right) = top_left, bottom_right
    if top >= len(values) or left >= len(values[top]):
        return
    value = values[top][left]
    if isinstance(value, str):
        right = left  # Text merged across columns is a title or a group's name, and counts once.
    for cells in values[top : bottom + 1]:
        for i in range(left, min(right + 1, len(cells))):
            cells[i] = value
