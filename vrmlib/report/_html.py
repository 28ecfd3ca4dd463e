"""The report of a comparison."""

from vrmlib._input.words import describe_table
from vrmlib.comparison import Comparison
from vrmlib.datasets import Table
from vrmlib.plotting.report import error_against_width
from vrmlib.report._draws import plot_draws
from vrmlib.report._page import render


def html_report(
    comparison: Comparison,
    *,
    table: Table | None = None,
    title: str = "your data",
    code: str | None = None,
) -> str:
    """Return a comparison as one HTML page that needs no other file, script or network.

    The page gives the recommendation, the tuned settings, the table of scores, error against
    width, and the lines that save the chosen model. For images and series it shows draws.

    Parameters
    ----------
    comparison : Comparison
        The result of ``compare``.
    table : Table, optional
        The result of ``read_table``. It adds the warnings and what was done to each column.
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
        saving=_code_to_save_model(comparison, is_from_file=table is not None),
    )


def _code_to_save_model(comparison: Comparison, *, is_from_file: bool) -> str:
    """Return the lines that follow the call of `compare`, whose result is called ``result``."""
    lines = ["import joblib", "", f"model = result.estimators[{comparison.recommendation!r}]"]
    if comparison.best_guess != comparison.recommendation:
        lines.append(f"# The best guess, though not proven better, is {comparison.best_guess!r}.")
    if is_from_file:
        lines.append("model.fit(table.X, table.y)  # needed only if the rows have changed")
    return "\n".join([*lines, 'joblib.dump(model, "model.joblib")'])
