"""Split delimited text into rows of cells."""

import contextlib
import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from vrmlib._input.words import quote
from vrmlib.datasets._tables.cells import Cell, Row
from vrmlib.datasets._tables.numbers import parse_number

# In order of precedence: in "1,5;2,5" both marks give rows of equal length.
DELIMITERS = {"tab": "\t", "semicolon": ";", "pipe": "|", "comma": ",", "space": " "}

_EXCEL_HINT = re.compile(r'\A"?sep=(.)"?[,;\t]*(?=[\r\n])', re.IGNORECASE)
_SAMPLE_ROWS = 200


def choose_delimiter(text: str, given: str | None) -> str:
    """Return the given delimiter, the one in a ``sep=`` line, or the one that fits best."""
    if given is not None:
        delimiter = {**DELIMITERS, r"\t": "\t"}.get(given, given)
        if len(delimiter) != 1 or delimiter in '"\r\n':
            raise ValueError(f"--delimiter takes one character, or {', '.join(DELIMITERS)}.")
        return delimiter
    if hint := _EXCEL_HINT.match(text):
        return hint[1]
    # csv.Sniffer is misled by title rows and decimal commas.
    return max(DELIMITERS.values(), key=lambda delimiter: _fit(text[:1_000_000], delimiter))


def split_rows(text: str, delimiter: str) -> Iterator[Row]:
    """Yield the rows that are not blank, each numbered by the line on which it starts."""
    lines: Iterator[str] = io.StringIO(_EXCEL_HINT.sub("", text), newline=None)
    if delimiter == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    number = 1
    try:
        for cells in reader:
            if reader.line_num > number and delimiter != " ":
                _check_quotes(cells, number, delimiter)
            if any(stripped := tuple(map(str.strip, cells))):
                yield Row(number, stripped)
            number = reader.line_num + 1
    except csv.Error as error:
        remedy = "Close any open quotation mark there, or name the --delimiter."
        raise ValueError(f"Row {number} cannot be split ({error}). {remedy}") from error


def _check_quotes(cells: list[str], number: int, delimiter: str) -> None:
    """Refuse a quoted cell that has swallowed whole rows."""
    for cell in cells:
        first, *later = cell.split("\n")
        rows = [line.split(delimiter) for line in later[:_SAMPLE_ROWS] if line]
        like_data = [r for r in rows if len(r) >= max(len(cells), 2) and any(map(parse_number, r))]
        if len(like_data) > max(len(rows) / 2, len(cells) < 4):
            raise ValueError(
                f"The quotation mark before {quote(first)} in row {number} is not closed, "
                "so the rows below it run together. Close it or remove it."
            )


def _fit(text: str, delimiter: str) -> float:
    """Score a delimiter by how equal the rows' lengths are, unless it leaves cells unsplit."""
    rows: list[tuple[Cell, ...]] = []
    # An open quotation mark is reported later, once the delimiter is known.
    with contextlib.suppress(ValueError):
        lines = (row.cells for row in split_rows(text, delimiter) if not row.is_comment)
        rows.extend(islice(lines, _SAMPLE_ROWS))
    lengths = Counter(len(cells) for cells in rows if len(cells) > 1)
    if not lengths:
        return 0.0
    width, n_regular = lengths.most_common(1)[0]
    cells = [str(cell) for row in rows if len(row) == width for cell in row[:20]]
    split_share = 1 - sum(map(_holds_several, cells)) / len(cells)
    return n_regular / len(rows) * (1.0 if split_share > 0.6 else split_share)


def _holds_several(cell: str) -> bool:
    fields, words = re.split(r"\s*[\t;|,]\s*", cell), cell.split()
    if len(fields) > 1:
        return not parse_number(cell) and any(map(parse_number, fields))
    are_bare = all(number and not number.unit for number in map(parse_number, words))
    return len(words) > 1 and are_bare and not parse_number(cell)
