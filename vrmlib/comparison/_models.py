"""The models that `compare` knows by name."""

from typing import Any

from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import (
    HistGradientBoostingClassifier,
    HistGradientBoostingRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
)
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MaxAbsScaler, StandardScaler
from sklearn.svm import SVC, SVR
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from vrmlib._checks import check_choice

MODELS = ("linear", "logistic", "ridge", "svm", "svc", "tree", "forest", "boosting", "knn", "mlp")
IMPLIED_TASKS = {"logistic": "classification", "ridge": "regression"}
MAX_SVM_ROWS = 20_000


def named_model(
    name: str,
    task: str,
    *,
    n_rows: int,
    quick: bool,
    shared_units: bool = False,
    extreme_units: bool = False,
) -> Any:
    """Return an unfitted model, behind a scaler if it needs one. ``quick`` makes it smaller.

    Columns in ``shared_units`` are not standardised. Even trees fail in ``extreme_units``.
    """
    check_choice("A model's name", name, MODELS)
    if IMPLIED_TASKS.get(name, task) != task:
        raise ValueError(f"The model {name!r} cannot do {task}. Use 'linear', which does both.")
    name = {"logistic": "linear", "ridge": "linear", "svc": "svm"}.get(name, name)
    check_size(name, n_rows)
    model = _bare_model(name, task == "classification", quick)
    is_tree = name in ("tree", "forest", "boosting")
    if is_tree and not extreme_units:
        return model
    if task == "regression" and (is_tree or name in ("svm", "mlp")):
        model = TransformedTargetRegressor(model, transformer=StandardScaler(), check_inverse=False)
    if not shared_units:
        return make_pipeline(StandardScaler(), model)
    # The other models' grids follow the scale of X. The pipeline keeps the parameters' names.
    needs_scaling = name == "mlp" or (extreme_units and name not in ("svm", "knn"))
    return make_pipeline(MaxAbsScaler(), model) if needs_scaling else make_pipeline(model)


def check_size(name: str, n_rows: int) -> None:
    """Raise if the named model would take too long on so many rows."""
    if name in ("svm", "svc") and n_rows > MAX_SVM_ROWS:
        raise ValueError(
            f"The model 'svm' takes at most {MAX_SVM_ROWS:,} rows, since its time grows faster "
            f"than their square; got {n_rows:,}. Use 'linear' or 'boosting', or fewer rows."
        )


def _bare_model(name: str, classifies: bool, quick: bool) -> Any:
    kinds: dict[str, tuple[Any, Any, dict[str, Any]]] = {
        "linear": (LogisticRegression, Ridge, {"max_iter": 1000} if classifies else {}),
        "svm": (SVC, SVR, {}),
        "tree": (DecisionTreeClassifier, DecisionTreeRegressor, {}),
        "forest": (
            RandomForestClassifier,
            RandomForestRegressor,
            {"n_estimators": 20 if quick else 100, "max_features": "sqrt"},
        ),
        "boosting": (
            HistGradientBoostingClassifier,
            HistGradientBoostingRegressor,
            {"max_iter": 20, "learning_rate": 0.3, "max_bins": 32} if quick else {},
        ),
        "knn": (KNeighborsClassifier, KNeighborsRegressor, {}),
        "mlp": (
            MLPClassifier,
            MLPRegressor,
            {"hidden_layer_sizes": (32,), "solver": "lbfgs", "max_iter": 40 if quick else 200},
        ),
    }
    classifier, regressor, options = kinds[name]
    return (classifier if classifies else regressor)(**options)
