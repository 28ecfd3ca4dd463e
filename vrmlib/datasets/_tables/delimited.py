"""Find the delimiter of a text, and split the text into rows of cells."""

import contextlib
import csv
import io
import re
from collections import Counter
from collections.abc import Iterator

from vrmlib._input.words import quote
from vrmlib.datasets._tables import grid
from vrmlib.datasets._tables.grid import FileRow, Grid, Log, check_size
from vrmlib.datasets._tables.numbers import parse_number

# In order of precedence: in "1,5;2,5" both marks give rows of equal length.
_DELIMITERS = {"tab": "\t", "semicolon": ";", "pipe": "|", "comma": ",", "space": " "}
_DELIMITER_NAMES = {delimiter: name for name, delimiter in _DELIMITERS.items()}

# Excel's way to name the delimiter: a first line such as "sep=;", perhaps quoted or padded.
_SEP_LINE = re.compile(r'\A"?sep=(.)"?[,;\t]*(?=[\r\n])', re.IGNORECASE)
_ANY_DELIMITER = re.compile(r"\s*[\t;|,]\s*")

# A delimiter is judged on this much of the text.
_SAMPLE_CHARACTERS = 1_000_000
_SAMPLE_ROWS = 200
_SAMPLE_COLUMNS = 20
# Some cells may hold lists. A delimiter loses nothing if more than this share hold one value.
_ENOUGH_SINGLE_VALUES = 0.6
# With fewer cells to a row, one line of a quoted text may look like a row by chance.
_FEWEST_CELLS_TO_TRUST_ONE_LINE = 4
# Words are counted in pieces of this many characters, to spare memory.
_CHUNK = 2**20


def read_delimited(text: str, delimiter: str | None, encoding: str, log: Log) -> Grid:
    # The csv module keeps its limit on a cell for the whole process, so it is put back.
    usual_limit = csv.field_size_limit(grid.MAX_BYTES)
    try:
        delimiter = _detect_delimiter(text) if delimiter is None else _check_delimiter(delimiter)
        _check_size_before_parsing(text, delimiter)
        rows = list(_parse_rows(text, delimiter))
    finally:
        csv.field_size_limit(usual_limit)
    check_size(n_columns=max((len(row.cells) for row in rows), default=0))
    name = _DELIMITER_NAMES.get(delimiter, repr(delimiter))
    log.note(f"Read as {name}-separated text (--delimiter) in {encoding} (--encoding).")
    return Grid(rows, delimiter)


def _check_delimiter(given: str) -> str:
    """Return the character that the user means."""
    delimiter = "\t" if given == r"\t" else _DELIMITERS.get(given, given)
    if len(delimiter) != 1 or delimiter in '"\r\n':
        raise ValueError(f"--delimiter takes one character, or {', '.join(_DELIMITERS)}.")
    return delimiter


def _detect_delimiter(text: str) -> str:
    """Return the delimiter in a ``sep=`` line, or else the one that fits best."""
    if sep_line := _SEP_LINE.match(text):
        return sep_line[1]
    # csv.Sniffer is misled by title rows and decimal commas.
    start = text[:_SAMPLE_CHARACTERS]
    return max(_DELIMITERS.values(), key=lambda delimiter: _score_delimiter(start, delimiter))


def _score_delimiter(text: str, delimiter: str) -> float:
    """Return the share of rows with the usual length, lowered if their cells look unsplit."""
    rows = _sample_rows(text, delimiter)
    lengths = Counter(len(row.cells) for row in rows if len(row.cells) > 1)
    if not lengths:
        return 0.0
    width, n_regular = lengths.most_common(1)[0]
    cells: list[str] = []
    for row in rows:
        if len(row.cells) == width:
            cells.extend(map(str, row.cells[:_SAMPLE_COLUMNS]))
    regular_share = n_regular / len(rows)
    single_share = 1 - sum(map(_holds_several_values, cells)) / len(cells)
    if single_share > _ENOUGH_SINGLE_VALUES:
        return regular_share
    return regular_share * single_share


def _sample_rows(text: str, delimiter: str) -> list[FileRow]:
    """Return the first rows that are not comments."""
    rows = []
    # An open quotation mark is reported later, once the delimiter is known.
    with contextlib.suppress(ValueError):
        for row in _parse_rows(text, delimiter):
            if not row.has_comment_mark:
                rows.append(row)
            if len(rows) == _SAMPLE_ROWS:
                break
    return rows


def _holds_several_values(cell: str) -> bool:
    """Whether another delimiter would split numbers off the cell, as in "a;1.5" or "1.5 2.5"."""
    fields = _ANY_DELIMITER.split(cell)
    if len(fields) > 1:
        return not parse_number(cell) and any(map(parse_number, fields))
    words = cell.split()
    if len(words) < 2 or parse_number(cell):
        return False
    return all(number and not number.unit for number in map(parse_number, words))


def _check_size_before_parsing(text: str, delimiter: str) -> None:
    """Estimate the number of cells, so that too large a file is refused at once."""
    n_lines = text.count("\n") or text.count("\r") or 1
    if delimiter == " ":
        chunks = (text[start : start + _CHUNK] for start in range(0, len(text), _CHUNK))
        n_cells = sum(len(chunk.split()) for chunk in chunks)
    else:
        n_cells = text.count(delimiter) + n_lines
    check_size(n_cells=n_cells, n_columns=n_cells // n_lines)


def _parse_rows(text: str, delimiter: str) -> Iterator[FileRow]:
    """Yield the rows that are not blank, each numbered by the line on which it starts."""
    lines: Iterator[str] = io.StringIO(_SEP_LINE.sub("", text), newline=None)
    if delimiter == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    number = 1
    try:
        for cells in reader:
            spans_lines = reader.line_num > number
            if spans_lines and delimiter != " ":
                _check_quotes_are_closed(cells, number, delimiter)
            stripped = tuple(map(str.strip, cells))
            if any(stripped):
                yield FileRow(number, stripped)
            number = reader.line_num + 1
    except csv.Error as error:
        raise ValueError(
            f"Row {number} cannot be split ({error}). "
            "Close any open quotation mark there, or name the --delimiter."
        ) from error


def _check_quotes_are_closed(cells: list[str], number: int, delimiter: str) -> None:
    for cell in cells:
        first_line, *later_lines = cell.split("\n")
        if _look_like_rows(later_lines, delimiter, len(cells)):
            raise ValueError(
                f"The quotation mark before {quote(first_line)} in row {number} is not closed, "
                "so the rows below it run together. Close it or remove it."
            )


def _look_like_rows(lines: list[str], delimiter: str, width: int) -> bool:
    """Whether most of the lines within a quoted cell are as wide as a row, and hold a number."""
    rows = [line.split(delimiter) for line in lines[:_SAMPLE_ROWS] if line]
    wide_rows = [row for row in rows if len(row) >= max(width, 2)]
    n_like_data = sum(any(map(parse_number, row)) for row in wide_rows)
    fewest = 1 if width >= _FEWEST_CELLS_TO_TRUST_ONE_LINE else 2
    return n_like_data >= fewest and n_like_data > len(rows) / 2
