"""A named model and vicinity, set up as `compare` would for a table."""

from dataclasses import replace
from typing import Any

from scipy import sparse
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline

from vrmlib._input.tables import take_rows
from vrmlib._input.task import possible_tasks, task_in_doubt
from vrmlib.comparison import _planning
from vrmlib.comparison._candidates import all_candidates, confined, resolve_families
from vrmlib.comparison._columns import describe_columns
from vrmlib.comparison._models import IMPLIED_TASKS, check_size
from vrmlib.vicinities import Vicinity


def resolve_model(
    name: str,
    X: Any,
    y: Any,
    *,
    task: str | None = None,
    vicinity: Any = "gaussian",
    rows: Any = None,
) -> tuple[Any, list[Vicinity]]:
    """Return one of `compare`'s named models, and a vicinity's candidates, to suit a table.

    Parameters
    ----------
    name : str
        One of `MODELS`.
    X, y, task
        As for `compare`.
    vicinity : str or Vicinity, default="gaussian"
        A name, or a vicinity to try around its own width.
    rows : array-like of int, optional
        The positions of the only rows that may shape the model and the candidates, as a
        certificate requires. The model then imputes, in case the other rows have gaps.

    Returns
    -------
    model : estimator
        Unfitted and untuned. It imputes and encodes the raw columns, if they need it.
    candidates : list of Vicinity
        One for each width, confined to the columns that may move.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from vrmlib.comparison import resolve_model
    >>> model, candidates = resolve_model("tree", *load_iris(return_X_y=True))
    >>> model, candidates[0]
    (DecisionTreeClassifier(), Gaussian())
    """
    data = _planning.check_data(X, y, _planning.task_of(name, y, task), None)
    check_size(name, len(data.y))
    if rows is not None:
        X, y = take_rows(data.X, rows), data.y[rows]
        if task is None and name not in IMPLIED_TASKS and possible_tasks(y)[-1] != data.task:
            raise task_in_doubt(y, "The part of y to fit on")
        data = replace(data, X=X, y=y, columns=describe_columns(X))
    families = resolve_families([vicinity], data)
    model = _planning.model_of(name, data, families, None, quick=False)
    steps = model.steps if isinstance(model, Pipeline) else [("model", model)]
    if data.columns.needs_preparing:
        model = Pipeline([("prepare", data.columns.preparation()), *steps])
    elif rows is not None and not sparse.issparse(data.X):
        model = Pipeline([("prepare", SimpleImputer(strategy="median")), *steps])
    return model, all_candidates(confined(families, data.columns))
