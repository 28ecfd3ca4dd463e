"""A stochastic solver gets a fresh draw of each row in each epoch."""

import copy
import math
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, clone, is_classifier
from sklearn.utils import check_array, check_random_state, compute_class_weight

from vrmlib._checks import Targets
from vrmlib._input.models import class_names
from vrmlib._input.tables import Matrix, take_rows
from vrmlib.estimators._rows import TrainingRows
from vrmlib.estimators._weights import fit_on_real_rows

# SGD divides its "adaptive" learning rate whenever the loss stalls, down to a minimum.
_RATE_DIVISOR = 5
_MIN_RATE = 1e-6


def is_stochastic(model: BaseEstimator) -> bool:
    """Whether the model trains in epochs, which ``partial_fit`` runs one at a time."""
    return hasattr(model, "partial_fit") and "max_iter" in model.get_params(deep=False)


def fit_on_fresh_draws(
    model: BaseEstimator, rows: TrainingRows, params: dict[str, Any]
) -> BaseEstimator:
    """Train for as many epochs as the model takes on the real rows."""
    if "BaseSGDClassifier" in class_names(model) and len(np.unique(rows.y)) > 2:
        return _fit_one_vs_rest(model, rows, params)
    trainer = _Trainer(model, rows, rows.y, params)
    for epoch in range(len(trainer.schedule)):
        draws = rows.draw(model, 1)
        trainer.train(epoch, draws.X, draws.y)
    return trainer.finish()


def _fit_one_vs_rest(
    model: BaseEstimator, rows: TrainingRows, params: dict[str, Any]
) -> BaseEstimator:
    """SGD solves one binary problem for each class, and each stops after its own epochs."""
    classes, first_rows = np.unique(rows.y, return_index=True)
    class_weights = compute_class_weight(model.class_weight, classes=classes, y=rows.y)
    trainers = []
    for index, (label, class_weight) in enumerate(zip(classes, class_weights, strict=True)):
        binary = clone(model).set_params(class_weight={True: class_weight, False: 1.0})
        # The only arguments of SGD's fit are coef_init and intercept_init, with a row a class.
        initial = {name: np.asarray(value)[[index]] for name, value in params.items()}
        trainers.append(_Trainer(binary, rows, rows.y == label, initial))
    for epoch in range(max(len(trainer.schedule) for trainer in trainers)):
        draws = rows.draw(model, 1)
        points = check_array(draws.X, "csr", dtype=[np.float64, np.float32])
        for label, trainer in zip(classes, trainers, strict=True):
            trainer.train(epoch, points, draws.y == label)
        del points  # or two epochs' would be in memory together
    fits = [trainer.finish() for trainer in trainers]
    settings = model.get_params()
    # A fit on one row of each class sets classes_ and feature_names_in_.
    model.set_params(class_weight=None, early_stopping=False)
    model.partial_fit(take_rows(rows.X, first_rows), classes, classes=classes)
    model.coef_ = np.vstack([fit.coef_ for fit in fits])
    model.intercept_ = np.hstack([fit.intercept_ for fit in fits])
    model.n_iter_ = max(fit.n_iter_ for fit in fits)
    model.t_ = max(fit.t_ for fit in fits)
    return model.set_params(**settings)


class _Trainer:
    """One solver's training. Its ``schedule`` has, for each epoch, the settings to change."""

    def __init__(
        self, model: BaseEstimator, rows: TrainingRows, y: Targets, params: dict[str, Any]
    ) -> None:
        self.model = model
        self.params = params
        self.settings = model.get_params(deep=False)
        self.schedule = _schedule(model, rows, y, params)
        self.classes_param = {"classes": np.unique(y)} if is_classifier(model) else {}
        self.weight_param = {} if rows.weight is None else {"sample_weight": rows.weight}
        # With a number for a seed, partial_fit would shuffle the rows in the same way every time.
        changes = {
            "random_state": check_random_state(self.settings.get("random_state")),
            "early_stopping": False,
        }
        if self.settings.get("class_weight") == "balanced":
            class_weights = compute_class_weight("balanced", y=y, **self.classes_param)
            changes["class_weight"] = dict(
                zip(self.classes_param["classes"], class_weights, strict=True)
            )
        model.set_params(**{name: changes[name] for name in changes if name in self.settings})

    def train(self, epoch: int, X: Matrix, y: Targets) -> None:
        if epoch == 0 and self.params:  # Only fit takes a starting point.
            self.model.set_params(max_iter=1, tol=None).fit(
                X, y, **self.weight_param, **self.params
            )
        elif epoch < len(self.schedule):
            self.model.set_params(**self.schedule[epoch])
            self.model.partial_fit(X, y, **self.classes_param, **self.weight_param)

    def finish(self) -> Any:
        self.model.n_iter_ = len(self.schedule)
        return self.model.set_params(**self.settings)


def _schedule(
    model: BaseEstimator, rows: TrainingRows, y: Targets, params: dict[str, Any]
) -> list[dict[str, Any]]:
    """Return the settings to change in each of the epochs that a plain fit takes."""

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
    # partial_fit starts again from eta0, so the rate's decays are spread over the later epochs.
    n_constant = count_epochs(learning_rate="constant")
    n_decays = max(1, math.ceil(math.log(model.eta0 / _MIN_RATE, _RATE_DIVISOR)))
    decays = np.ceil(np.linspace(0, n_decays, max(n_epochs - n_constant, 0) + 1)[1:])
    return [{}] * n_constant + [{"eta0": model.eta0 / _RATE_DIVISOR**decay} for decay in decays]
