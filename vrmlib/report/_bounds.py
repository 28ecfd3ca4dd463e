"""The report of the bounds on a model."""

from vrmlib._input.words import describe_table
from vrmlib.certification import Guarantees
from vrmlib.datasets import Table
from vrmlib.report._page import render


def bounds_report(
    found: Guarantees,
    *,
    table: Table | None = None,
    title: str = "your data",
    code: str | None = None,
) -> str:
    """Return the result of `guarantees` as one HTML page that needs no other file.

    The other parameters are those of `html_report`.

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
    by_bound = found.table.groupby("bound", sort=False)
    return render(
        "bounds.html",
        figure=found.plot(),
        title=title,
        found=found,
        widths=list(found.models),
        bounds={name: rows.to_dict("records") for name, rows in by_bound},
        table=table,
        data=describe_table(table) if table else "",
        code=code,
    )
