"""What the commands that read a user's table share: their options, and the call that those make."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeAlias

from vrmlib._input.task import DEFAULT_SCORING
from vrmlib._setup.named_models import IMPLIED_TASKS
from vrmlib.commands._call import TableCall
from vrmlib.vicinities import NAMES, by_name

# The add_argument of a parser, or of one of its groups.
AddArgument: TypeAlias = Callable[..., argparse.Action]

COLUMNS_AND_ROWS = """A COLUMN is a name (in any letter case), a position from 1, or "last".
Rows are numbered from 1, as an editor or a spreadsheet shows them."""

_MAX_SKIPPED_ROWS = 1_000_000
# The flags that go to read_table as they are.
_READER_FLAGS = (
    "task",
    "groups",
    "time",
    "drop",
    "numeric",
    "categorical",
    "header",
    "skip_rows",
    "keep_rows",
    "sheet",
    "delimiter",
    "decimal",
    "encoding",
    "date_format",
    "missing",
    "not_missing",
)


def add_main_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the file, its target and the forms of output."""
    parser.add_argument("file", metavar="FILE", help="CSV or TSV, Excel, Parquet, Stata or ARFF")
    parser.add_argument("--target", metavar="COLUMN", required=True, help="the column to predict")
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    parser.add_argument("--report", metavar="FILE.html", type=Path, help="also write a report")


def add_reading_options(parser: argparse.ArgumentParser) -> None:
    """Add the options that override how the file is read."""
    _add_column_options(parser.add_argument_group("columns and rows").add_argument)
    _add_file_options(parser.add_argument_group("the file (detected by default)").add_argument)


def add_layout_options(add: AddArgument) -> None:
    """Add the options which say that the rows are images or series."""
    add("--shape", metavar="HxW[xC]", type=_shape, help="the rows are images, such as 28x28")
    add("--channels", metavar="N", type=whole_number, help="the rows are series with N channels")


def make_call(
    function: Callable[..., Any],
    args: argparse.Namespace,
    vicinities: list[str],
    options: dict[str, Any],
) -> TableCall:
    """Return the call of ``function`` with its own ``options``, and those of both commands."""
    options = {**options, "independent": args.independent or None, "random_state": args.seed}
    reader_options = _reader_options(args, vicinities)
    return TableCall(
        function, args.file, args.target, args.model, _given(reader_options), _given(options)
    )


def _given(options: dict[str, Any]) -> dict[str, Any]:
    """Leave out what the user did not set, so that the printed code is short."""
    return {name: value for name, value in options.items() if value is not None}


def _reader_options(args: argparse.Namespace, vicinities: list[str]) -> dict[str, Any]:
    options = {name: getattr(args, name, None) for name in _READER_FLAGS}
    if args.task is None:
        # A scorer tells the reader the task, and so does a model that has only one.
        options["scoring"] = getattr(args, "scoring", None)
        if not options["scoring"] and args.model in IMPLIED_TASKS:
            options["scoring"] = DEFAULT_SCORING[IMPLIED_TASKS[args.model]]
    if args.drop_duplicates:
        options["drop_duplicates"] = True
    if args.shape or args.channels or any(map(_needs_every_column, vicinities)):
        options["all_numeric"] = True
    return options


def _needs_every_column(name: str) -> bool:
    """Whether the vicinity is for pixels, samples or counts, none of which may be left out."""
    return name in NAMES and by_name(name, n_columns=1)[0].moves_flags


def _add_column_options(add: AddArgument) -> None:
    several = {"metavar": "COLUMN", "nargs": "+", "action": "extend"}
    add("--drop", **several, help="leave these columns out")
    add("--numeric", **several, help="keep these columns, as numbers")
    add("--categorical", **several, help="keep these columns, as categories that never get noise")
    add("--drop-duplicates", action="store_true", help="keep one of each set of equal rows")
    add("--independent", action="store_true", help="equal rows are separate cases, and no copies")


def _add_file_options(add: AddArgument) -> None:
    several = {"metavar": "TEXT", "nargs": "+", "action": "extend"}
    add("--header", metavar="ROW", type=whole_number, help="the row of names, or 0 for none")
    add("--skip-rows", metavar="ROWS", type=_row_numbers, action="extend", help="such as 1-3,17")
    add("--keep-rows", metavar="ROWS", type=_row_numbers, action="extend", help="these are data")
    add("--sheet", metavar="NAME", help="a workbook's sheet, by name or position")
    add("--delimiter", metavar="MARK", help="a character, or comma, semicolon, tab, pipe or space")
    add("--decimal", metavar="MARK", choices=(".", ","), help="the decimal mark, '.' or ','")
    add("--encoding", metavar="NAME", help="such as cp1251 or shift_jis")
    add("--date-format", metavar="FORMAT", help="such as %%d/%%m/%%Y")
    add("--missing", **several, help="further marks of a missing value, such as -999")
    add("--not-missing", **several, help="marks, such as NA or -999, that are data here")


def vicinity_name(text: str) -> str:
    return text.lower().replace("-", "_")


def _shape(text: str) -> tuple[int, ...]:
    sides = text.lower().split("x")
    if len(sides) not in (2, 3) or not all(side.isdecimal() and int(side) for side in sides):
        raise argparse.ArgumentTypeError(f"expected a shape such as 28x28 or 32x32x3, got {text!r}")
    return tuple(map(int, sides))


def whole_number(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"expected a whole number from 0, got {text!r}")
    return int(text)


def _row_numbers(text: str) -> list[int]:
    numbers: list[int] = []
    for part in text.split(","):
        first, _, last = part.strip().partition("-")
        rows = range(whole_number(first), whole_number(last or first) + 1)
        if not 0 < rows.stop - rows.start <= _MAX_SKIPPED_ROWS:
            raise argparse.ArgumentTypeError(f"{part!r} is backwards, or over a million rows")
        numbers.extend(rows)
    return numbers
