"""Tell a file's format, and open it as rows of cells."""

import bz2
import codecs
import gzip
import lzma
import re
import zlib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import AnyStr

from vrmlib.datasets._tables import grid
from vrmlib.datasets._tables.delimited import read_delimited
from vrmlib.datasets._tables.grid import SAVE_IN_KNOWN_FORMAT, Grid, Log, check_size
from vrmlib.datasets._tables.typed_formats import read_arff, read_parquet, read_stata
from vrmlib.datasets._tables.workbooks import read_workbook

_OPENERS: dict[str, Callable] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}

# How the files of formats that are read begin.
_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # ZIP, and Excel's old container
_PARQUET_START = b"PAR1"
_STATA_START = re.compile(rb"<stata_dta>|[\x66-\x73][\x01\x02]\x01")  # a tag, or an old version
_ARFF_START = re.compile(r"(?i)(?:\s*+%.*+)*+\s*@relation\s")  # any comments, then @relation

# How the files of formats that are not read begin.
_OTHER_BINARY_FORMATS = {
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
_OTHER_TEXT_FORMATS = {
    "JSON, XML or HTML": r'\s*(\{["\r\n]|\[[{[\r\n]|<[!?]|<html|<table)',
    "time-series archive (.ts or .tsf)": r"(?is)(.*\n)?@(problemName|frequency|horizon)\s",
    # A label and index:value pairs, of which the last must not pass for a time of day.
    "LIBSVM": r"(#.*\n)*[-+]?[\d.]+( +\w+:[-+.\de]+)+ +\d+:(?!\d\d\s)[-+.\de]+\s",
    "Matrix Market": r"%%MatrixMarket",
}

_SAMPLE_CHARACTERS = 10_000
# A single NUL counts, as in UTF-16 that is read as bytes. A run of them is only padding.
_CONTROL_CHARACTER = re.compile(r"[\x01-\x08\x0e-\x1a]|(?<!\0)\0(?!\0)")
# Text may hold two stray control characters, and one more in every twenty characters.
_STRAY_CONTROLS = 2
_CHARACTERS_PER_CONTROL = 20


def read_grid(
    path: Path,
    target: str,
    sheet: str | int | None,
    delimiter: str | None,
    encoding: str | None,
    log: Log,
) -> Grid:
    """Read a file by its content, since exports often carry the wrong extension."""
    content = _read_bytes(path)
    if content.startswith(_WORKBOOK_STARTS):
        return read_workbook(content, sheet, target, log)
    if sheet is not None:
        raise ValueError("The file is no workbook, so it has no sheets. Leave out --sheet.")
    if content.startswith(_PARQUET_START):
        log.note("Read as Parquet.")
        return read_parquet(content)
    if _STATA_START.match(content):
        log.note("Read as Stata.")
        return read_stata(content)
    _refuse_formats(_OTHER_BINARY_FORMATS, content)
    return _read_text(content, delimiter, encoding, log)


def _read_bytes(path: Path) -> bytes:
    """Return the file's content, unpacked if its extension says that it is compressed."""
    if not path.exists():
        raise FileNotFoundError(f"There is no file {str(path)!r}.")
    if path.is_dir():
        raise IsADirectoryError(f"{str(path)!r} is a folder. Name one file.")
    check_size(n_bytes=path.stat().st_size)
    open_file = _OPENERS.get(path.suffix.lower(), open)
    with open_file(path, "rb") as file:
        try:
            content: bytes = file.read(grid.MAX_BYTES + 1)
        except (EOFError, gzip.BadGzipFile, lzma.LZMAError, zlib.error) as error:
            raise ValueError(f"The file cannot be unpacked: {error}.") from error
    check_size(n_bytes=len(content))
    if content in (b"", codecs.BOM_UTF8, codecs.BOM_UTF16_LE):
        raise ValueError("The file is empty.")
    return content


def _read_text(content: bytes, delimiter: str | None, encoding: str | None, log: Log) -> Grid:
    text, encoding = _decode(content, encoding)
    start = text[:_SAMPLE_CHARACTERS]
    if _looks_binary(start):
        raise ValueError(f"The file is not text. {SAVE_IN_KNOWN_FORMAT}, or name its --encoding.")
    if encoding == "LATIN-1":
        log.warn("The text is neither UTF-8 nor Windows-1252, and may be garbled (--encoding).")
    _refuse_formats(_OTHER_TEXT_FORMATS, start)
    if _ARFF_START.match(text):
        log.note(f"Read as ARFF in {encoding} (--encoding).")
        return read_arff(text)
    return read_delimited(text, delimiter, encoding, log)


def _decode(content: bytes, encoding: str | None) -> tuple[str, str]:
    """Return the text and the name of its encoding."""
    if encoding is None:
        from bs4.dammit import UnicodeDammit

        decoded = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252", "latin-1"])
        return decoded.unicode_markup or "", str(decoded.original_encoding).upper()
    try:
        return content.decode(encoding).removeprefix("\ufeff"), encoding
    except (LookupError, UnicodeError) as error:
        raise ValueError(f"--encoding {encoding} does not fit the file: {error}.") from error


def _looks_binary(text: str) -> bool:
    n_controls = len(_CONTROL_CHARACTER.findall(text))
    return n_controls > _STRAY_CONTROLS + len(text) / _CHARACTERS_PER_CONTROL


def _refuse_formats(patterns: Mapping[str, AnyStr], start: AnyStr) -> None:
    for name, pattern in patterns.items():
        if re.match(pattern, start):
            raise ValueError(
                f"The file is in {name} format, which is not read. {SAVE_IN_KNOWN_FORMAT}."
            )
