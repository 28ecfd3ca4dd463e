"""Tell a file's data from the titles, units, comments and totals around them."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import takewhile, zip_longest

from vrmlib._input.words import as_text, count, quote
from vrmlib.datasets._tables.cells import Column, Log, Row, name_rows
from vrmlib.datasets._tables.grid import Grid
from vrmlib.datasets._tables.header import completes, find_header
from vrmlib.datasets._tables.numbers import Markers
from vrmlib.datasets._tables.shape import Shape
from vrmlib.datasets._tables.summaries import find_summaries

_RULE = re.compile(r"([-=:+_ ]{3,})?")
_ABOVE = "as titles, units or remarks above the data"


@dataclass
class Body:
    """The rows that still count as data. Each row that is skipped is logged."""

    rows: list[Row]
    kept: Collection[int]
    log: Log

    def skip(self, rows: Iterable[Row], reason: str, *, in_doubt: bool = False) -> None:
        if rows := [row for row in rows if row.number not in self.kept]:
            text = f"Skipped {_describe(rows)} {reason}."
            remedy = f" To keep a row, use --keep-rows {rows[0].number}."
            (self.log.warn if in_doubt else self.log.note)(text + remedy * in_doubt)
            numbers = {row.number for row in rows}
            self.rows = [row for row in self.rows if row.number not in numbers]
        if len(self.rows) < 2:
            raise ValueError("The file has no rows of data, or only one (--header, --keep-rows).")

    def skip_remarks(self, rows: Iterable[Row], reason: str, shape: Shape) -> None:
        doubts = {row: _may_be_data(row, shape) for row in sorted(rows)}
        self.skip((row for row in doubts if not doubts[row]), reason)
        self.skip(filter(doubts.get, doubts), reason, in_doubt=True)

    def doubt(self, rows: Iterable[Row], reason: str) -> None:
        if rows := [row for row in rows if row.number not in self.kept]:
            remedy = f"To skip a row, use --skip-rows {rows[0].number}."
            self.log.warn(f"Kept {_describe(rows)} as data, {reason}. {remedy}")


def find_columns(
    grid: Grid, body: Body, target: str, header: int | None, markers: Markers
) -> list[Column]:
    """Return the table's columns, and log each row that is left out or stays in doubt."""
    if grid.names is not None:
        return _build_columns(grid, body.rows, grid.names, len(grid.names), 0)
    body.skip((r for r in body.rows if all(_RULE.fullmatch(str(c)) for c in r.cells)), "as rules")
    shape = Shape(body.rows, markers)
    names = next((row for row in body.rows if row.number == header), None)
    if header is None:
        candidates = [row for row in body.rows if row.number not in body.kept] or body.rows
        names = find_header(candidates, shape, target, body.log)
    elif header and not names:
        raise ValueError(f"--header {header} is a blank or skipped row, or lies past the end.")
    body.log.note((f"Row {names.number}" if names else "No row") + " names the columns (--header).")
    cells = _take_header(body, names, shape) if names else []
    marked = {row: _is_comment(row, shape) for row in body.rows if row.is_comment}
    body.skip_remarks(filter(marked.get, marked), "as comments", shape)
    if 10 * len(others := [row for row in marked if not marked[row]]) < len(body.rows):
        body.doubt(others, "though it starts like a comment")
    body.skip_remarks(takewhile(shape.is_remark, [] if names else body.rows), _ABOVE, shape)
    footer = takewhile(lambda row: _is_footer(row, shape), reversed(body.rows))
    body.skip_remarks(footer, "as closing remarks", shape)
    _skip_summaries(body, shape, has_header=bool(names) or header == 0)
    return _build_columns(grid, body.rows, cells, shape.width, names.number if names else 0)


def _describe(rows: Sequence[Row]) -> str:
    cells = sorted(rows[0].filled, key=lambda c: not re.match(r"[^\W\d]|[#%]", str(c))) or ["blank"]
    return f"{name_rows([row.number for row in rows])} ({quote(cells[0])})"


def _take_header(body: Body, names: Row, shape: Shape) -> list[str]:
    """Take the names and what stands around them off the body, and return the names."""
    at = body.rows.index(names)
    above, below = body.rows[:at], body.rows[at + 1 :]
    body.rows = above + below
    extra = list(takewhile(lambda row: _is_subheading(row, shape), below))
    # A survey puts the questions in one row, and the choices in the next.
    if below and not extra and completes(below[0], names, shape):
        extra = below[:1] if shape.units or shape.tally(below[0]).new_labels else []
    body.skip(above, _ABOVE)
    body.skip_remarks(extra, "as units or further names below the header", shape)
    headings = {names.cells} | {r.cells for r in above + extra if not shape.tally(r).favours_data}
    body.skip((row for row in body.rows if row.cells in headings), "as the header again")
    cells = [re.sub(r"^'(.+)'$", r"\1", as_text(cell)) for cell in names.cells]
    # numpy.savetxt writes the header as a comment.
    is_marked = cells[0] == "#" and len(cells) == shape.width + 1
    cells = cells[1:] if is_marked else [cells[0].removeprefix("# "), *cells[1:]]
    lenders = [row for row in extra[:1] if completes(row, names, shape)]
    for row in lenders + [row for row in above[-1:] if completes(names, row, shape)]:
        cells = [name or as_text(row.at(i)) for i, name in enumerate(cells)]
    return cells


def _is_subheading(row: Row, shape: Shape) -> bool:
    numbers, words, known, new = shape.tally(row)
    is_unlike = shape.is_remark(row) or (new + words > 1 and not known)
    return words > max(2 * numbers, known) or (is_unlike and not numbers)


def _is_comment(row: Row, shape: Shape) -> bool:
    """A mark is not enough: "#a0c" may be a colour, and "% fat" a label."""
    is_label = 0 in shape.labels and shape.labels[0][row.cells[0]] > 1
    is_set_apart = str(row.cells[0])[1:2] in ("", " ") and 0 in shape.labels and not is_label
    return len(row.cells) != shape.width or is_set_apart or shape.tally(row).words > is_label


def _is_footer(row: Row, shape: Shape) -> bool:
    has_other_form = len(row.cells) != shape.width or str(row.filled[0]).endswith(":")
    return shape.is_remark(row) and (has_other_form or not shape.tally(row).numbers)


def _may_be_data(row: Row, shape: Shape) -> bool:
    tally, is_detail = shape.tally(row), str(row.filled[0]).endswith(":")
    is_set_apart = row.is_comment or shape.is_remark(row) or tally.words > 1
    return not is_detail and (tally.favours_data or not is_set_apart)


def _skip_summaries(body: Body, shape: Shape, *, has_header: bool) -> None:
    named, unnamed, unequal = find_summaries(body.rows, shape)
    # A word where a number belongs cannot be data, whatever the row's numbers are.
    named += [row for row in unequal if shape.tally(row).words]
    body.skip(sorted(named), "as totals or other statistics of the data")
    body.skip(unnamed, "as equal to the total or another statistic of the data", in_doubt=True)
    unequal = [row for row in unequal if row not in named]
    odd = [row for row in unequal[-8:] if shape.stands_out(row) or not shape.is_wide(row)]
    body.skip(odd, "as summaries, though the data do not add up to them", in_doubt=True)
    unequal = [row for row in unequal if row not in odd]
    first, last = body.rows[0], body.rows[-1]
    for row in sorted({first, last, *unequal}):
        is_odd = shape.is_odd(row) or (row is first and shape.may_be_widths(row))
        if is_odd and row.number not in body.kept:
            hint = f", --header {row.number} if it holds names" * (row is first and not has_header)
            raise ValueError(
                f"The cells of {_describe([row])} are unlike the other rows'. Use --skip-rows "
                f"{row.number} to leave it out{hint}, or --keep-rows {row.number} if it is data."
            )
    body.doubt(unequal, "since it is no statistic of the other rows")


def _build_columns(
    grid: Grid, rows: Sequence[Row], header: list[str], width: int, header_row: int
) -> list[Column]:
    """Transpose the rows, unless cells may have slipped, and leave out the blank margins."""
    columns = list(zip_longest(*(row.cells[:width] for row in rows), fillvalue=""))
    filled = [i for i, cells in enumerate(columns) if cells.count("") < len(cells)] or [0]
    used = sorted({*filled, *(i for i, name in enumerate(header[:width]) if name)})
    if ragged := [r for r in rows if len(r.cells) <= used[-1] or set(r.cells[width:]) - {""}]:
        (number, cells), *others = ragged
        raise ValueError(
            f"Row {number} has {count(len(cells), 'cell')}, but most rows have {width}"
            + f" ({name_rows([row.number for row in others])} too)" * bool(others)
            + f". Correct the file, name the --delimiter, or use --skip-rows {number}."
        )
    # R writes row labels, which are all distinct, with no name above them.
    labels = {c for c in columns[0] if not re.fullmatch(r"-?\d*[.,]\d+", str(c))}
    if header_row and len(header) == filled[-1] and len(labels) == len(rows):
        header = ["", *header]
    if header_row and (len(header) <= filled[-1] or any(header[width:])):
        raise ValueError(
            f"Row {header_row} has {count(len(header), 'name')}, but most rows have {width} cells. "
            f"Correct or quote the names, or use --header 0 --skip-rows {header_row}."
        )
    names = [as_text(name) for name in header] + [""] * width
    row_numbers = [row.number for row in rows]
    # A file that stores every number as text says nothing by storing a column so.
    is_typed = grid.delimiter is None and any(float in map(type, cells) for cells in columns)
    built: dict[str, Column] = {}
    for position, i in enumerate(range(used[0], used[-1] + 1), 1):
        name = names[i] or f"column {position}"
        while name in built:
            name += f" (column {position})"
        is_text = is_typed and float not in map(type, columns[i])
        stored = "labels" if i in grid.labelled else "text" if is_text else None
        built[name] = Column(position, name, bool(names[i]), columns[i], row_numbers, stored)
    return list(built.values())
