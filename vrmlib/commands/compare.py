"""``vrmlib compare``: does VRM beat tuned ERM on the table in this file?"""

import argparse
from pathlib import Path
from typing import Any

from vrmlib._input.words import listing, quote
from vrmlib.commands._call import TableCall
from vrmlib.commands._output import (
    check_report_path,
    describe_call,
    describe_reading,
    print_json,
    print_text,
    progress_on_stderr,
    write_report,
)
from vrmlib.commands._table_options import (
    COLUMNS_AND_ROWS,
    AddArgument,
    add_layout_options,
    add_main_arguments,
    add_reading_options,
    make_call,
    vicinity_name,
    whole_number,
)
from vrmlib.comparison import Comparison, compare
from vrmlib.datasets import Table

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


def _add_comparison_options(add: AddArgument) -> None:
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
        help="gaussian, uniform_ball, mixup (the default three); affine, elastic, flip (images); "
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


def run(args: argparse.Namespace) -> int:
    if args.report is not None:
        check_report_path(args.report, source=Path(args.file))
    if args.jobs == 0:
        raise ValueError("--jobs must be 1 or more, or -1 for one process a core.")
    call = _make_call(args)
    table = call.read()

    with progress_on_stderr(table.warnings):
        comparison = call.run(table, n_jobs=args.jobs, progress=True)

    # The report comes first, since printing fails if a pipe is closed. If it fails, we still print.
    try:
        if args.report is not None:
            from vrmlib.report import html_report  # It loads matplotlib.

            write_report(args.report, html_report, comparison, call, table)
    finally:
        if args.json:
            print_json(_record(call, table, comparison), table)
        else:
            print_text(describe_reading(table, _notes(table, comparison)), comparison)
    return 0


def _make_call(args: argparse.Namespace) -> TableCall:
    vicinities = list(dict.fromkeys(args.vicinity or []))
    options = {
        "vicinities": vicinities or None,
        "shape": args.shape,
        "n_channels": args.channels,
        "scoring": args.scoring,
        "positive": args.positive,
        "cv": None if args.time is None else "time",
        "input_noise": args.input_noise or None,
        "quick": args.quick or None,
    }
    return make_call(compare, args, vicinities, options)


def _notes(table: Table, comparison: Comparison) -> list[str]:
    """Return the reader's notes, then what was done to the columns and how models were scored."""
    names = table.columns["name"]
    is_moved = names.isin(comparison.perturbed)
    kinds = {
        "Numbers that vicinities move (--categorical stops that)": is_moved,
        "Categories, which never move": names.isin(table.X.columns) & ~is_moved,
        "Missing values are filled in inside each fold": table.columns["n_missing"] > 0,
    }
    notes = list(table.notes)
    for kind, is_of_kind in kinds.items():
        if is_of_kind.any():
            notes.append(f"{kind}: {listing(map(quote, names[is_of_kind]), limit=12)}.")
    notes.append(
        f"Scored by {comparison.scoring} (higher is better) on {comparison.splits}. "
        "Below, gain is the score minus that of ERM, and low to high its 90% interval."
    )
    return notes


def _record(call: TableCall, table: Table, comparison: Comparison) -> dict[str, Any]:
    widths = {
        method: 0.0 if vicinity is None else vicinity.get_width()
        for method, vicinity in comparison.vicinities.items()
    }
    columns = table.columns.assign(perturbed=table.columns["name"].isin(comparison.perturbed))
    return {
        "recommendation": comparison.recommendation,
        "summary": comparison.summary,
        **describe_call(call, table),
        "scoring": comparison.scoring,
        "splits": comparison.splits,
        "detectable_gain": comparison.detectable_gain,
        "best_guess": comparison.best_guess,
        "best_bet": comparison.best_bet,
        "rows_to_settle": comparison.rows_to_settle,
        "caveats": comparison.caveats,
        "settings": comparison.settings,
        "widths": widths,
        "width_names": comparison.width_names,
        "input_noise": comparison.input_noise,
        "constant_score": comparison.constant_score,
        "class_counts": {str(label): n for label, n in comparison.class_counts.items()},
        "positive": comparison.positive,
        "results": comparison.table.to_dict("records"),
        "curves": comparison.curves.to_dict("records"),
        "n_curve_splits": comparison.n_curve_splits,
        "columns": columns.to_dict("records"),
        "notes": [*table.notes, *comparison.notes],
    }
