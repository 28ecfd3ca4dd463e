"""``vrmlib compare``: does VRM beat tuned ERM on the table in this file?"""

import argparse
import contextlib
import json
import sys
from pathlib import Path
from typing import Any, TextIO

from vrmlib.commands._table_options import (
    COLUMNS_AND_ROWS,
    add_layout_options,
    add_main_arguments,
    add_reading_options,
    print_text,
    reading_options,
    vicinity_name,
    whole_number,
)

# Each worker holds its own copies of the rows, so memory grows with their number.
_DEFAULT_JOBS = 2

_EXAMPLES = f"""examples:
  vrmlib compare data.csv --target outcome --quick
  vrmlib compare data.xlsx --target last --model svm --report report.html
  vrmlib compare digits.csv --target label --model svm --shape 28x28 --vicinity affine
  vrmlib compare visits.tsv --target 5 --groups patient --drop notes --json

{COLUMNS_AND_ROWS}"""


def add_parser(subparsers: "argparse._SubParsersAction[Any]") -> None:
    parser = subparsers.add_parser(
        "compare",
        help="test whether VRM beats tuned ERM on your own table",
        description="Test whether vicinal risk minimization (VRM) beats ordinary, tuned training\n"
        "(ERM) on a table. Both are tuned and scored on the same cross-validation folds.",
        usage="%(prog)s FILE --target COLUMN [options]",
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add_main_arguments(parser)
    _add_comparison_options(parser.add_argument_group("the comparison").add_argument)
    add_reading_options(parser)
    parser.set_defaults(run=run)


def _add_comparison_options(add: Any) -> None:
    add(
        "--model",
        metavar="NAME",
        default="linear",
        type=str.lower,
        help="linear (default), logistic, ridge, svm or svc, tree, forest, boosting, knn or mlp",
    )
    add(
        "--vicinity",
        metavar="NAME",
        nargs="+",
        action="extend",
        type=vicinity_name,
        help="gaussian, uniform_ball, mixup (the default three); affine, elastic (images); "
        "time_shift, time_warp (series); dropout (word counts)",
    )
    add_layout_options(add)
    add("--task", choices=("classification", "regression"), help="default: judged from the target")
    add("--scoring", metavar="NAME", help="a scikit-learn scorer (default: accuracy or r2)")
    add("--positive", metavar="LABEL", help="for f1 and such (default: 1, true or the rarer class)")
    add("--groups", metavar="COLUMN", help="keep rows that share this value in one fold")
    add("--time", metavar="COLUMN", help="sort by this column, and test only on later rows")
    add(
        "--input-noise",
        metavar="SD",
        type=float,
        default=0.0,
        help="add noise to the test rows, in standard deviations of each column",
    )
    add("--quick", action="store_true", help="fewer folds and settings")
    add("--seed", metavar="N", type=whole_number, default=0, help="default: 0")
    add(
        "--jobs",
        metavar="N",
        type=int,
        default=_DEFAULT_JOBS,
        help="processes, or -1 for one a core (default: %(default)s); the result is the same",
    )


class _Prefaced:
    """Holds the warnings back until the progress bar starts, so that a refusal stays one line."""

    def __init__(self, stream: TextIO, preface: str) -> None:
        self._stream, self._preface = stream, preface

    def write(self, text: str) -> int:
        preface, self._preface = self._preface, ""
        return self._stream.write(preface + text)

    def flush(self) -> None:
        self._stream.flush()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


def run(args: argparse.Namespace) -> int:
    from vrmlib.commands._destination import check_destination

    if args.report is not None:
        check_destination(args.report, source=Path(args.file))
    if args.jobs == 0:
        raise ValueError("--jobs must be 1 or more, or -1 for one process a core.")

    from vrmlib.commands._recipe import Recipe
    from vrmlib.commands._text import as_record, as_text
    from vrmlib.comparison import compare

    reading = reading_options(args, args.vicinity or [])
    recipe = Recipe(compare, args.file, args.target, args.model, reading, _comparing(args))
    table = recipe.read()
    stderr = _Prefaced(sys.stderr, "".join(f"warning: {text}\n" for text in table.warnings))
    with contextlib.redirect_stdout(stderr), contextlib.redirect_stderr(stderr):
        comparison = recipe.run(table, n_jobs=args.jobs, progress=True)
    if args.json:
        print(json.dumps(as_record(recipe, table, comparison), indent=2, allow_nan=False))
    else:
        print_text(as_text(table, comparison))
    if args.report is not None:
        from vrmlib.report import html_report

        recipe.write_report(args.report, html_report, comparison, table)
    return 0


def _comparing(args: argparse.Namespace) -> dict[str, Any]:
    """Return the options of `compare` that the user gave, and the seed."""
    options = {
        "vicinities": args.vicinity and list(dict.fromkeys(args.vicinity)),
        "shape": args.shape,
        "n_channels": args.channels,
        "scoring": args.scoring,
        "positive": args.positive,
        "cv": None if args.time is None else "time",
        "input_noise": args.input_noise or None,
        "quick": args.quick or None,
        "independent": args.independent or None,
        "random_state": args.seed,
    }
    return {name: value for name, value in options.items() if value is not None}
