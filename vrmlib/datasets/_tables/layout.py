"""Tell a file's data from the titles, units, comments and totals around them."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import takewhile, zip_longest

from vrmlib._input.words import as_text, count, quote
from vrmlib.datasets._tables.grid import Cell, Column, FileRow, Grid, Log, list_rows
from vrmlib.datasets._tables.header import fills_gaps, find_header
from vrmlib.datasets._tables.missing import MissingMarkers
from vrmlib.datasets._tables.profile import TableProfile
from vrmlib.datasets._tables.summaries import LAST_ROWS, find_summaries

# A cell of a drawn line, such as Markdown's "---" or ":--:". Cells at the margins are blank.
_RULE_CELL = re.compile(r"([-=:+_ ]{3,})?")
_WORD_OR_COMMENT = re.compile(r"[^\W\d]|[#%]")
_SINGLE_QUOTED = re.compile(r"^'(.+)'$")
_FRACTION = re.compile(r"-?\d*[.,]\d+")
# If one row in this many starts with a comment mark, the mark is part of the data.
_ROWS_PER_MARK = 10

_AS_PREAMBLE = "as titles, units or remarks above the data"


@dataclass
class _Body:
    """The rows that count as data so far. Each row that is skipped is logged."""

    rows: list[FileRow]
    keep_rows: Collection[int]  # the numbers of those that the user says are data
    log: Log
    is_for_prediction: bool

    def skip(self, rows: Iterable[FileRow], reason: str, *, in_doubt: bool = False) -> None:
        """Skip rows with a note, or with a warning if they may be data."""
        if in_doubt and self.is_for_prediction:
            return
        rows = self.without_kept(rows)
        if rows:
            text = f"Skipped {_describe(rows)} {reason}."
            if in_doubt:
                self.log.warn(f"{text} To keep a row, use --keep-rows {rows[0].number}.")
            else:
                self.log.note(text)
            numbers = {row.number for row in rows}
            self.rows = [row for row in self.rows if row.number not in numbers]
        if self.is_for_prediction and not self.rows:
            raise ValueError("The file has no rows of data (--header, --keep-rows).")
        if not self.is_for_prediction and len(self.rows) < 2:
            raise ValueError("The file has no rows of data, or only one (--header, --keep-rows).")

    def skip_remarks(self, rows: Iterable[FileRow], reason: str, profile: TableProfile) -> None:
        """Skip rows, with a warning for just those that may be data."""
        certain, doubtful = [], []
        for row in sorted(rows):
            if _may_be_data(row, profile):
                doubtful.append(row)
            else:
                certain.append(row)
        self.skip(certain, reason)
        self.skip(doubtful, reason, in_doubt=True)

    def keep_with_warning(self, rows: Iterable[FileRow], reason: str) -> None:
        rows = self.without_kept(rows)
        if rows:
            remedy = f"To skip a row, use --skip-rows {rows[0].number}."
            self.log.warn(f"Kept {_describe(rows)} as data, {reason}. {remedy}")

    def without_kept(self, rows: Iterable[FileRow]) -> list[FileRow]:
        return [row for row in rows if row.number not in self.keep_rows]


def find_columns(
    grid: Grid,
    target: str,
    *,
    header: int | None,
    skip_rows: set[int],
    keep_rows: set[int],
    markers: MissingMarkers,
    log: Log,
    is_for_prediction: bool = False,
) -> list[Column]:
    """Return the table's columns, and log each row that is left out or stays in doubt.

    A file that ``is_for_prediction`` may have a single row or column. Its doubtful and odd rows
    stay, since they cannot spoil a fit, and each may need an answer.
    """
    body = _Body(grid.rows, keep_rows - skip_rows, log, is_for_prediction)
    body.skip([row for row in grid.rows if row.number in skip_rows], "as asked")
    if grid.names is not None:
        return _build_columns(grid, body.rows, grid.names, width=len(grid.names))
    if is_for_prediction and all(len(row.filled) == 1 for row in body.rows):
        return _build_single_column(grid, body, header or 0)

    body.skip(filter(_is_rule, body.rows), "as rules")
    profile = TableProfile(body.rows, markers)
    header_row = _choose_header(body, header, target, profile)
    names = [] if header_row is None else _remove_header(body, header_row, profile)
    _skip_comments(body, profile)
    if header_row is None:
        body.skip_remarks(takewhile(profile.is_remark, body.rows), _AS_PREAMBLE, profile)
    _skip_footer(body, profile)
    suspects = _skip_summaries(body, profile)
    if not is_for_prediction:
        may_have_header = header is None and header_row is None
        _refuse_odd_rows(body, suspects, profile, may_have_header=may_have_header)
    body.keep_with_warning(suspects, "since it is no statistic of the other rows")
    return _build_columns(grid, body.rows, names, profile.width, header_row)


def _build_single_column(grid: Grid, body: _Body, header: int) -> list[Column]:
    """Take every row below the header for data, since one cell cannot show that it is none."""
    names = [as_text(cell) for row in body.rows if row.number == header for cell in row.cells]
    body.skip([row for row in body.rows if row.number <= header], _AS_PREAMBLE)
    return _build_columns(grid, body.rows, names, max(len(row.cells) for row in body.rows))


def _describe(rows: Sequence[FileRow]) -> str:
    """Name some rows, and quote a cell of the first: a word, if it has one."""
    cells = rows[0].filled
    words = [cell for cell in cells if _WORD_OR_COMMENT.match(str(cell))]
    examples = words or cells or ["blank"]
    return f"{list_rows([row.number for row in rows])} ({quote(examples[0])})"


def _is_rule(row: FileRow) -> bool:
    return all(_RULE_CELL.fullmatch(str(cell)) for cell in row.cells)


def _may_be_data(row: FileRow, profile: TableProfile) -> bool:
    if row.starts_with_key:
        return False
    tally = profile.tally(row)
    is_set_apart = row.has_comment_mark or profile.is_remark(row) or tally.words > 1
    return tally.favours_data or not is_set_apart


def _choose_header(
    body: _Body, header: int | None, target: str, profile: TableProfile
) -> FileRow | None:
    """Return the row that names the columns: the user's choice, or else the one that is found."""
    if header is None:
        candidates = body.without_kept(body.rows) or body.rows
        row = find_header(candidates, profile, target, body.log)
    else:
        row = next((each for each in body.rows if each.number == header), None)
        if row is None and header != 0:
            raise ValueError(f"--header {header} is a blank or skipped row, or lies past the end.")
    subject = "No row" if row is None else f"Row {row.number}"
    body.log.note(f"{subject} names the columns (--header).")
    return row


def _remove_header(body: _Body, header: FileRow, profile: TableProfile) -> list[str]:
    """Take the header and what stands around it off the body, and return the names."""
    at = body.rows.index(header)
    above, below = body.rows[:at], body.rows[at + 1 :]
    subheadings = _find_subheadings(header, below, profile)
    body.rows = above + below
    body.skip(above, _AS_PREAMBLE)
    body.skip_remarks(subheadings, "as units or further names below the header", profile)

    # Where files were joined, these rows come again.
    headings = {row.cells for row in above + subheadings if not profile.tally(row).favours_data}
    headings.add(header.cells)
    body.skip([row for row in body.rows if row.cells in headings], "as the header again")

    names = _read_names(header, profile.width)
    if subheadings and fills_gaps(subheadings[0], header, profile):
        names = _fill_blank_names(names, subheadings[0])
    if above and fills_gaps(header, above[-1], profile):
        names = _fill_blank_names(names, above[-1])
    return names


def _find_subheadings(
    header: FileRow, below: list[FileRow], profile: TableProfile
) -> list[FileRow]:
    """Return the rows of units or further names that follow the header."""
    subheadings = list(takewhile(lambda row: _is_subheading(row, profile), below))
    if subheadings or not below:
        return subheadings
    # A survey puts the questions in one row, and the choices in the next.
    choices = below[0]
    is_unlike_data = bool(profile.numeric_columns) or profile.tally(choices).new_labels > 0
    return [choices] if is_unlike_data and fills_gaps(choices, header, profile) else []


def _is_subheading(row: FileRow, profile: TableProfile) -> bool:
    tally = profile.tally(row)
    if tally.words > max(2 * tally.numbers, tally.known_labels):
        return True
    if tally.numbers:
        return False
    has_only_new_words = tally.new_labels + tally.words > 1 and not tally.known_labels
    return has_only_new_words or profile.is_remark(row)


def _read_names(header: FileRow, width: int) -> list[str]:
    first, *others = (_SINGLE_QUOTED.sub(r"\1", as_text(cell)) for cell in header.cells)
    # numpy.savetxt writes the header as a comment, whose mark may have become a cell.
    if first == "#" and len(others) == width:
        return others
    return [first.removeprefix("# "), *others]


def _fill_blank_names(names: list[str], row: FileRow) -> list[str]:
    return [name or as_text(row.at(i)) for i, name in enumerate(names)]


def _skip_comments(body: _Body, profile: TableProfile) -> None:
    marked = [row for row in body.rows if row.has_comment_mark]
    comments, others = [], []
    for row in marked:
        if _is_comment(row, profile):
            comments.append(row)
        else:
            others.append(row)
    body.skip_remarks(comments, "as comments", profile)
    if len(others) * _ROWS_PER_MARK < len(body.rows):
        body.keep_with_warning(others, "though it starts like a comment")


def _is_comment(row: FileRow, profile: TableProfile) -> bool:
    """A comment mark is not enough: "#a0c" may be a colour, and "% fat" a label."""
    if len(row.cells) != profile.width:
        return True
    n_words = profile.tally(row).words
    labels = profile.label_columns.get(0)
    if labels is None:
        return n_words > 0
    if labels[row.cells[0]] > 1:
        return n_words > 1
    mark_stands_alone = str(row.cells[0])[1:2] in ("", " ")
    return mark_stands_alone or n_words > 0


def _skip_footer(body: _Body, profile: TableProfile) -> None:
    footer = takewhile(lambda row: _is_footer(row, profile), reversed(body.rows))
    body.skip_remarks(footer, "as closing remarks", profile)


def _is_footer(row: FileRow, profile: TableProfile) -> bool:
    if not profile.is_remark(row):
        return False
    return len(row.cells) != profile.width or row.starts_with_key or not profile.tally(row).numbers


def _skip_summaries(body: _Body, profile: TableProfile) -> list[FileRow]:
    """Skip totals and the like. Return the rows that look like them, but pass for data."""
    named, unnamed, unequal = find_summaries(body.rows, profile)
    # A word where a number belongs cannot be data, whatever the row's numbers are.
    with_words = [row for row in unequal if profile.tally(row).words]
    body.skip(sorted(named + with_words), "as totals or other statistics of the data")
    body.skip(unnamed, "as equal to the total or another statistic of the data", in_doubt=True)

    suspects = [row for row in unequal if row not in with_words]
    last = suspects[-LAST_ROWS:]
    unlike_data = [row for row in last if profile.stands_out(row) or not profile.is_wide(row)]
    body.skip(unlike_data, "as summaries, though the data do not add up to them", in_doubt=True)
    return [row for row in suspects if row not in unlike_data]


def _refuse_odd_rows(
    body: _Body, suspects: list[FileRow], profile: TableProfile, *, may_have_header: bool
) -> None:
    """Raise if the first row, the last or one of the suspects is unlike the others."""
    first, last = body.rows[0], body.rows[-1]
    for row in body.without_kept(sorted({first, last, *suspects})):
        if profile.is_odd(row) or (row is first and profile.may_be_column_widths(row)):
            remedies = f"--skip-rows {row.number} to leave it out"
            if row is first and may_have_header:
                remedies += f", --header {row.number} if it holds names"
            raise ValueError(
                f"The cells of {_describe([row])} are unlike the other rows'. Use {remedies}, "
                f"or --keep-rows {row.number} if it is data."
            )


def _build_columns(
    grid: Grid,
    rows: Sequence[FileRow],
    names: list[str],
    width: int,
    header: FileRow | None = None,
) -> list[Column]:
    """Transpose the rows, unless cells may have slipped, and leave out the blank margins."""
    transposed = list(zip_longest(*(row.cells[:width] for row in rows), fillvalue=""))
    filled = [i for i, cells in enumerate(transposed) if cells.count("") < len(cells)] or [0]
    named = [i for i, name in enumerate(names[:width]) if name]
    used = range(min(filled + named), max(filled + named) + 1)
    _check_row_lengths(rows, used.stop, width)
    if header is not None:
        names = _align_names(names, header, transposed[0], filled[-1] + 1, width)

    names = [as_text(name) for name in names] + [""] * width
    row_numbers = [row.number for row in rows]
    stored_as = _stored_types(grid, transposed)
    columns: dict[str, Column] = {}
    for position, i in enumerate(used, 1):
        name = names[i] or f"column {position}"
        while name in columns:
            name += f" (column {position})"
        has_name = bool(names[i])
        columns[name] = Column(position, name, has_name, transposed[i], row_numbers, stored_as[i])
    return list(columns.values())


def _check_row_lengths(rows: Sequence[FileRow], fewest_cells: int, width: int) -> None:
    """Raise if a row is too short, or has more than blanks beyond the table's width."""
    ragged = [row for row in rows if len(row.cells) < fewest_cells or set(row.cells[width:]) - {""}]
    if not ragged:
        return
    first, *others = ragged
    also = f" ({list_rows([row.number for row in others])} too)" if others else ""
    raise ValueError(
        f"Row {first.number} has {count(len(first.cells), 'cell')}, but most rows have {width}"
        f"{also}. Correct the file, name the --delimiter, or use --skip-rows {first.number}."
    )


def _align_names(
    names: list[str], header: FileRow, first_column: Sequence[Cell], n_columns: int, width: int
) -> list[str]:
    """Return a name for each of the columns, or raise if there are too few or too many."""
    if len(names) == n_columns - 1 and _are_row_labels(first_column):
        names = ["", *names]
    if len(names) < n_columns or any(names[width:]):
        raise ValueError(
            f"Row {header.number} has {count(len(names), 'name')}, but most rows have {width} "
            f"cells. Correct or quote the names, or use --header 0 --skip-rows {header.number}."
        )
    return names


def _are_row_labels(cells: Sequence[Cell]) -> bool:
    """R writes a first column of labels, which are all distinct, with no name above it."""
    are_distinct = len(set(cells)) == len(cells)
    return are_distinct and not any(_FRACTION.fullmatch(str(cell)) for cell in cells)


def _stored_types(grid: Grid, columns: Sequence[Sequence[Cell]]) -> list[str | None]:
    """Return "labels" or "text" for each column to which the file gives such a type, or None."""
    types: list[str | None] = [None] * len(columns)
    if grid.delimiter is None:
        has_numbers = [float in map(type, cells) for cells in columns]
        # A file that stores every number as text says nothing by storing a column so.
        if any(has_numbers):
            types = [None if has_number else "text" for has_number in has_numbers]
    return ["labels" if i in grid.categorical else each for i, each in enumerate(types)]
