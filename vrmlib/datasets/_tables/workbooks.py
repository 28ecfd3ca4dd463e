"""Choose a sheet of an Excel or OpenDocument workbook, and read its cells."""

import io
import zipfile
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from vrmlib._input.words import listing, quote
from vrmlib.datasets._tables.cells import Log, Row, as_cell, fold
from vrmlib.datasets._tables.grid import FORMATS, Grid, check_size, too_large


def read_workbook(content: bytes, wanted: Any, target: str, log: Log) -> Grid:
    try:
        parts = zipfile.ZipFile(io.BytesIO(content)).infolist() if content[:2] == b"PK" else []
        check_size(n_bytes=sum(part.file_size for part in parts))
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        names = workbook.sheet_names
        name = _choose_sheet(workbook, target) if wanted is None else _find_sheet(names, wanted)
        log.note(f"Read sheet {names.index(name) + 1} of {len(names)}, {quote(name)} (--sheet).")
        return Grid(_sheet_rows(workbook.get_sheet_by_name(name)))
    except (CalamineError, zipfile.BadZipFile) as error:
        if "limit exceeded" in str(error):
            raise too_large() from error
        cause = f"The file is an archive, or a damaged or locked workbook ({error})."
        raise ValueError(f"{cause} {FORMATS}.") from error


def _sheet_rows(sheet: Any, n_rows: int | None = None) -> list[Row]:
    height, width = (last + 1 for last in sheet.end or (0, 0))
    check_size(min(n_rows or height, height) * width, width)
    values = sheet.to_python(skip_empty_area=False, nrows=n_rows)
    for (top, left), (bottom, right) in sheet.merged_cell_ranges or ():
        for cells in values[top : bottom + 1]:
            value = values[top][left] if left < len(cells) else ""
            # Text merged across columns is a title or a group's name, and counts once.
            for i in range(left, min((left if isinstance(value, str) else right) + 1, len(cells))):
                cells[i] = value
    rows = (Row(number, tuple(map(as_cell, cells))) for number, cells in enumerate(values, 1))
    return [row for row in rows if row.filled]


def _find_sheet(names: list[str], wanted: str | int) -> str:
    keys = {str(i): name for i, name in enumerate(names, 1)} | {fold(name): name for name in names}
    if fold(str(wanted)) not in keys:
        raise ValueError(f"--sheet {wanted} is not among the sheets: {listing(map(quote, names))}")
    return keys[fold(str(wanted))]


def _choose_sheet(workbook: Any, target: str) -> str:
    """Return the only sheet that holds a table, or the only one whose table names the target.

    A hidden sheet counts only if no visible one will do.
    """
    names = workbook.sheet_names
    tops = {n: _sheet_rows(workbook.get_sheet_by_name(n), 200) for n in names if len(names) > 1}
    tables = [name for name, rows in tops.items() if sum(len(r.filled) > 1 for r in rows) > 2]
    naming = [n for n in tables if any(fold(target) in map(fold, r.cells) for r in tops[n][:50])]
    found = (naming if not target.isdecimal() else []) or tables or names[:1]
    shown = [s.name for s in workbook.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
    found = [name for name in found if name in shown] or found
    if len(found) > 1:
        raise ValueError(f"Sheets {listing(map(quote, found))} each hold a table. Name a --sheet.")
    return str(found[0])
