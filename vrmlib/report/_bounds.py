"""The report of the bounds on a model."""

from vrmlib._input.words import describe_table
from vrmlib.certification import FOR_ONE_MODEL, FROM_THE_PAPER, Guarantees
from vrmlib.datasets import Table
from vrmlib.report._page import render
from vrmlib.report._saving import way_home


def bounds_report(
    found: Guarantees,
    *,
    table: Table | None = None,
    title: str = "your data",
    code: str | None = None,
) -> str:
    """Return the result of `guarantees` as one HTML page that needs no other file.

    It leads with the guaranteed number, and ends with the code that saves that model and predicts
    with it. The other parameters are those of `html_report`.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from vrmlib import guarantees
    >>> from vrmlib.report import bounds_report
    >>> found = guarantees("tree", *load_iris(return_X_y=True), widths=[0.5], random_state=0)
    >>> "<h1>What can be guaranteed on iris?</h1>" in bounds_report(found, title="iris")
    True
    """
    if not isinstance(found, Guarantees):
        raise TypeError(f"Expected the result of guarantees(), got {type(found).__name__}.")
    cells = found.table.assign(is_best=found.table.index == found.best_row)
    return render(
        "bounds.html",
        figure=found.plot(),
        title=title,
        found=found,
        cells={(cell["bound"], cell["width"]): cell for cell in cells.to_dict("records")},
        for_one_model=FOR_ONE_MODEL,
        from_the_paper=FROM_THE_PAPER,
        home=way_home(["model = result.model"], table),
        table=table,
        data=describe_table(table) if table else "",
        code=code,
    )
