"""The report of a comparison."""

from vrmlib._input.words import describe_table
from vrmlib.comparison import Comparison
from vrmlib.datasets import Table
from vrmlib.plotting.report import error_against_width
from vrmlib.report._draws import plot_draws
from vrmlib.report._page import render
from vrmlib.report._saving import way_home


def html_report(
    comparison: Comparison,
    *,
    table: Table | None = None,
    title: str = "your data",
    code: str | None = None,
) -> str:
    """Return a comparison as one HTML page that needs no other file, script or network.

    The page gives the recommendation, the tuned settings, the table of scores, error against
    width, and the lines that save the chosen model and predict with it. For images and series it
    shows draws.

    Parameters
    ----------
    comparison : Comparison
        The result of ``compare``.
    table : Table, optional
        The result of ``read_table``. It adds the warnings, what was done to each column, and the
        code that reads a new file.
    title : str, default="your data"
        The name of the data.
    code : str, optional
        Code that reproduces the comparison, to be shown on the page.

    Returns
    -------
    str
        The page, to be saved as UTF-8. All the given text is escaped.

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> from vrmlib.comparison import compare
    >>> from vrmlib.report import html_report
    >>> X, y = load_diabetes(return_X_y=True)
    >>> result = compare("ridge", X, y, vicinities=["gaussian"], cv=2, random_state=0)
    >>> "<h1>Does VRM help on diabetes?</h1>" in html_report(result, title="diabetes")
    True
    """
    if not isinstance(comparison, Comparison):
        raise TypeError(f"Expected the result of compare(), got {type(comparison).__name__}.")
    draws = None
    if comparison.examples is not None:
        vicinity, X, y = comparison.examples
        draws = plot_draws(vicinity, X, y, n_rows=len(y), random_state=0)
    return render(
        "template.html",
        figure=error_against_width(comparison),
        title=title,
        comparison=comparison,
        results=comparison.table.to_dict("records"),
        table=table,
        data=describe_table(table) if table else "",
        columns=table.columns.to_dict("records") if table else [],
        code=code,
        draws=draws,
        home=way_home(_code_to_choose_model(comparison), table),
    )


def _code_to_choose_model(comparison: Comparison) -> list[str]:
    """Return the lines that follow the call of `compare`, whose result is called ``result``."""
    lines = [f"model = result.estimators[{comparison.recommendation!r}]"]
    if comparison.best_bet != comparison.recommendation:
        lines += [
            "# Or take the leader. It is ahead by over one standard error, which is no proof:",
            f"# model = result.estimators[{comparison.best_bet!r}]",
        ]
    return lines
