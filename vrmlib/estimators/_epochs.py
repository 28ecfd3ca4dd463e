"""A stochastic solver gets a fresh draw of each row in each epoch."""

import copy
import math
from typing import Any

import numpy as np
from sklearn.base import clone, is_classifier
from sklearn.utils import check_array, check_random_state, compute_class_weight

from vrmlib._input.models import class_names
from vrmlib._input.tables import take_rows
from vrmlib.estimators._rows import TrainingRows
from vrmlib.estimators._weights import fit_on_real_rows

# SGD's "adaptive" rate is divided by the first whenever the loss stalls, until it is the second.
_RATE_DIVISOR, _LAST_RATE = 5, 1e-6


def is_stochastic(model: Any) -> bool:
    """Whether the model trains in epochs, which ``partial_fit`` runs one at a time."""
    return hasattr(model, "partial_fit") and "max_iter" in model.get_params(deep=False)


def fit_on_fresh_draws(model: Any, rows: TrainingRows, params: dict[str, Any]) -> Any:
    """Train for as many epochs as the model takes on the real rows."""
    if "BaseSGDClassifier" in class_names(model) and len(np.unique(rows.y)) > 2:
        return _fit_one_against_the_rest(model, rows, params)
    run = _Run(model, rows, rows.y, params)
    for epoch in range(len(run.schedule)):
        draws = rows.draw(model, 1)
        run.train(epoch, draws.X, draws.y)
    return run.finish()


def _fit_one_against_the_rest(model: Any, rows: TrainingRows, params: dict[str, Any]) -> Any:
    """SGD solves one binary problem for each class, and each stops after its own epochs."""
    classes, first_rows = np.unique(rows.y, return_index=True)
    factors = compute_class_weight(model.class_weight, classes=classes, y=rows.y)
    runs = []
    for place, (label, factor) in enumerate(zip(classes, factors, strict=True)):
        binary = clone(model).set_params(class_weight={True: factor, False: 1.0})
        start = {name: np.asarray(value)[[place]] for name, value in params.items()}
        runs.append(_Run(binary, rows, rows.y == label, start))
    for epoch in range(max(len(run.schedule) for run in runs)):
        draws = rows.draw(model, 1)
        points = check_array(draws.X, "csr", dtype=[np.float64, np.float32])
        for label, run in zip(classes, runs, strict=True):
            run.train(epoch, points, draws.y == label)
        del points  # or two epochs' would be in memory together
    fits, settings = [run.finish() for run in runs], model.get_params()
    # A token fit gives the model its classes and the names of its columns.
    model.set_params(class_weight=None, early_stopping=False)
    model.partial_fit(take_rows(rows.X, first_rows), classes, classes=classes)
    model.coef_ = np.vstack([each.coef_ for each in fits])
    model.intercept_ = np.hstack([each.intercept_ for each in fits])
    model.n_iter_, model.t_ = max(each.n_iter_ for each in fits), max(each.t_ for each in fits)
    return model.set_params(**settings)


class _Run:
    """One solver's training. Its ``schedule`` has, for each epoch, the settings to change."""

    def __init__(self, model: Any, rows: TrainingRows, y: Any, params: dict[str, Any]) -> None:
        self.model, self.params, self.settings = model, params, model.get_params(deep=False)
        self.schedule = _schedule(model, rows, y, params)
        self.classes = {"classes": np.unique(y)} if is_classifier(model) else {}
        self.weight = {} if rows.weight is None else {"sample_weight": rows.weight}
        # With a number for a seed, partial_fit would shuffle the rows in the same way every time.
        changes = {
            "random_state": check_random_state(self.settings.get("random_state")),
            "early_stopping": False,
        }
        if self.settings.get("class_weight") == "balanced":
            factors = compute_class_weight("balanced", y=y, **self.classes)
            changes["class_weight"] = dict(zip(self.classes["classes"], factors, strict=True))
        model.set_params(**{name: changes[name] for name in changes if name in self.settings})

    def train(self, epoch: int, X: Any, y: Any) -> None:
        if epoch == 0 and self.params:  # Only fit takes a starting point.
            self.model.set_params(max_iter=1, tol=None).fit(X, y, **self.weight, **self.params)
        elif epoch < len(self.schedule):
            self.model.set_params(**self.schedule[epoch])
            self.model.partial_fit(X, y, **self.classes, **self.weight)

    def finish(self) -> Any:
        self.model.n_iter_ = len(self.schedule)
        return self.model.set_params(**self.settings)


def _schedule(model: Any, rows: TrainingRows, y: Any, params: Any) -> list[dict[str, Any]]:
    def count_epochs(**changes: Any) -> int:
        plain = clone(model).set_params(**changes)
        plain = fit_on_real_rows(plain, rows.X, y, rows.weight, copy.deepcopy(params))
        # A network that stops early goes back to its best epoch.
        if scores := getattr(plain, "validation_scores_", None):
            return int(np.argmax(scores)) + 1
        return int(np.max(getattr(plain, "n_iter_", plain.max_iter)))

    n_epochs = count_epochs()
    if getattr(model, "learning_rate", None) != "adaptive" or not hasattr(model, "eta0"):
        return [{}] * n_epochs
    # partial_fit starts again from eta0, so the falls of the rate are spread over the later epochs.
    n_constant = count_epochs(learning_rate="constant")
    n_falls = max(1, math.ceil(math.log(model.eta0 / _LAST_RATE, _RATE_DIVISOR)))
    falls = np.ceil(np.linspace(0, n_falls, max(n_epochs - n_constant, 0) + 1)[1:])
    return [{}] * n_constant + [{"eta0": model.eta0 / _RATE_DIVISOR**fall} for fall in falls]
