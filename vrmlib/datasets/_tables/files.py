"""Tell a file's format, and open it as rows of cells."""

import bz2
import codecs
import csv
import gzip
import lzma
import re
import zlib
from pathlib import Path
from typing import Any

from vrmlib.datasets._tables import grid
from vrmlib.datasets._tables.cells import Log, Row
from vrmlib.datasets._tables.delimited import DELIMITERS, choose_delimiter, split_rows
from vrmlib.datasets._tables.grid import FORMATS, Grid, check_size
from vrmlib.datasets._tables.typed import read_arff, read_parquet, read_stata
from vrmlib.datasets._tables.workbooks import read_workbook

_OPENERS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_CONTROL = re.compile(r"[\x01-\x08\x0e-\x1a]|(?<!\0)\0(?!\0)")
_ARFF = re.compile(r"(?i)(?:\s*+%.*+)*+\s*@relation\s")
_STATA = re.compile(rb"<stata_dta>|[\x66-\x73][\x01\x02]\x01")
# How the files of formats that are not read begin.
_OTHER_BINARY = {
    "SPSS": rb"\$FL[23]@",
    "SAS": rb"\0{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}LIB",
    "R data": rb"RD[ABX][23]\n|X\n\0\0\0",
    "gzip or R data": rb"\x1f\x8b",
    "MATLAB": rb"MATLAB \d\.\d MAT-file",
    "HDF5": rb"\x89HDF",
    "NetCDF": rb"CDF[\x01\x02\x05]",
    "NumPy": rb"\x93NUMPY",
    "pickle": rb"\x80[\x02-\x05]",
    "Feather or Arrow": rb"ARROW1\0|FEA1\0",
    "ORC": rb"ORC[\0-\x08\x0b-\x1f]|ORC\n[\0-\x1f]",
    "Avro": rb"Obj\x01",
    "SQLite": rb"SQLite format 3\0",
    "PDF": rb"%PDF-\d",
    "Zstandard": rb"\x28\xb5\x2f\xfd",
    "7-Zip or RAR": rb"7z\xbc\xaf|Rar!\x1a",
}
_OTHER_TEXT = {
    "JSON, XML or HTML": r'\s*(\{["\r\n]|\[[{[\r\n]|<[!?]|<html|<table)',
    "time-series archive (.ts or .tsf)": r"(?is)(.*\n)?@(problemName|frequency|horizon)\s",
    # The last pair must not pass for a time of day.
    "LIBSVM": r"(#.*\n)*[-+]?[\d.]+( +\w+:[-+.\de]+)+ +\d+:(?!\d\d\s)[-+.\de]+\s",
    "Matrix Market": r"%%MatrixMarket",
}


def read_grid(
    path: Path, target: str, sheet: Any, delimiter: str | None, encoding: str | None, log: Log
) -> Grid:
    """Read a file by its content, since exports often carry the wrong extension."""
    content = _read_bytes(path)
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):  # ZIP, or Excel's old container
        return read_workbook(content, sheet, target, log)
    if sheet is not None:
        raise ValueError("The file is no workbook, so it has no sheets. Leave out --sheet.")
    if content.startswith(b"PAR1"):
        log.note("Read as Parquet.")
        return read_parquet(content)
    if _STATA.match(content):
        log.note("Read as Stata.")
        return read_stata(content)
    _refuse_formats(_OTHER_BINARY, content)
    text, encoding = _decode(content, encoding)
    if len(_CONTROL.findall(start := text[:10_000])) > 2 + len(start) / 20:
        raise ValueError(f"The file is not text. {FORMATS}, or name its --encoding.")
    if encoding == "LATIN-1":
        log.warn("The text is neither UTF-8 nor Windows-1252, and may be garbled (--encoding).")
    _refuse_formats(_OTHER_TEXT, start)
    if _ARFF.match(text):
        log.note(f"Read as ARFF in {encoding} (--encoding).")
        return read_arff(text)
    # The csv module keeps its limit on a cell for the whole process, so it is put back.
    usual_limit = csv.field_size_limit(grid.MAX_BYTES)
    try:
        delimiter = choose_delimiter(text, delimiter)
        rows = _text_rows(text, delimiter)
    finally:
        csv.field_size_limit(usual_limit)
    name = next((name for name, mark in DELIMITERS.items() if mark == delimiter), repr(delimiter))
    log.note(f"Read as {name}-separated text (--delimiter) in {encoding} (--encoding).")
    return Grid(rows, delimiter)


def _refuse_formats(beginnings: dict[str, Any], start: str | bytes) -> None:
    for name, beginning in beginnings.items():
        if re.match(beginning, start):
            raise ValueError(f"The file is in {name} format, which is not read. {FORMATS}.")


def _read_bytes(path: Path) -> bytes:
    if not path.exists():
        raise FileNotFoundError(f"There is no file {str(path)!r}.")
    if path.is_dir():
        raise IsADirectoryError(f"{str(path)!r} is a folder. Name one file.")
    check_size(n_bytes=path.stat().st_size)
    with _OPENERS.get(path.suffix.lower(), open)(path, "rb") as file:
        try:
            content: bytes = file.read(grid.MAX_BYTES + 1)
        except (EOFError, gzip.BadGzipFile, lzma.LZMAError, zlib.error) as error:
            raise ValueError(f"The file cannot be unpacked: {error}.") from error
    check_size(n_bytes=len(content))
    if content in (b"", codecs.BOM_UTF8, codecs.BOM_UTF16_LE):
        raise ValueError("The file is empty.")
    return content


def _text_rows(text: str, delimiter: str) -> list[Row]:
    """Count the cells before splitting them, so that too large a file is refused at once."""
    n_lines = text.count("\n") or text.count("\r") or 1
    n_cells = text.count(delimiter) + n_lines
    if delimiter == " ":
        n_cells = sum(len(text[i : i + 2**20].split()) for i in range(0, len(text), 2**20))
    check_size(n_cells, n_cells // n_lines)
    rows = list(split_rows(text, delimiter))
    check_size(n_columns=max((len(row.cells) for row in rows), default=0))
    return rows


def _decode(content: bytes, encoding: str | None) -> tuple[str, str]:
    """Return the text and the name of its encoding."""
    if encoding is None:
        from bs4.dammit import UnicodeDammit

        read = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252", "latin-1"])
        return read.unicode_markup or "", str(read.original_encoding).upper()
    try:
        return content.decode(encoding).removeprefix("\ufeff"), encoding
    except (LookupError, UnicodeError) as error:
        raise ValueError(f"--encoding {encoding} does not fit the file: {error}.") from error
