"""The search of `compare` on one split of the user's choosing."""

import warnings
from collections.abc import Hashable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator

from vrmlib._checks import Seed, as_generator, check_count
from vrmlib._input.tables import MatrixLike
from vrmlib._setup.candidates import Candidates, widths_of
from vrmlib._setup.resolve import Setup, check_input_noise, resolve_setup
from vrmlib.comparison._default_grids import ParamGrid, Params
from vrmlib.comparison._evaluation import one_thread_with_notes
from vrmlib.comparison._fold import Fold
from vrmlib.comparison._model_grid import ModelGrid, check_plain_model
from vrmlib.comparison._plan import Plan, make_plan
from vrmlib.comparison._scoring import Scorer, Scoring, resolve_scoring
from vrmlib.comparison._splits import make_split, make_splitter
from vrmlib.comparison._tuning import Tuner, inner_folds
from vrmlib.vicinities import Vicinity


class Trial:
    """Tuned VRM against tuned ERM on one split, for studies that repeat it over many.

    This is the search that `compare` runs on each of its splits. The models and scores tried on
    one trial share its inner folds, its draws and its fits.

    Parameters
    ----------
    X : array-like or sparse matrix of shape (n_samples, n_features)
        Numbers, with none missing; or images, series or texts, as for `compare`.
    y : array-like of shape (n_samples,)
        The targets.
    train, test : array-like of int
        The positions of the rows to tune and fit on, and of those to score on.
    vicinities, task, quick, random_state, independent
        As for `compare`.
    n_draws : int, default=8
        Draws for each row, where a model needs them.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from vrmlib.comparison import Trial
    >>> X, y = load_wine(return_X_y=True)
    >>> trial = Trial(X, y, range(0, 178, 2), range(1, 178, 2), vicinities=["mixup"])
    >>> scores = trial.tuned("knn")["score"]
    >>> scores.index.tolist(), bool(scores.min() > 0.8)
    (['erm', 'mixup'], True)
    """

    def __init__(
        self,
        X: MatrixLike,
        y: ArrayLike,
        train: ArrayLike,
        test: ArrayLike,
        *,
        vicinities: Any = None,
        n_draws: int = 8,
        task: str | None = None,
        quick: bool = False,
        random_state: Seed = None,
        independent: bool = False,
    ) -> None:
        # The models come later. "linear" does either task, so it leaves that to the targets.
        self._setup = resolve_setup(
            "linear", X, y, task=task, vicinities=vicinities, independent=independent, quick=quick
        )
        if self._setup.columns.needs_preprocessing:
            raise ValueError("A Trial needs numbers, with none missing. Use compare, or encode X.")
        self._split = make_split(self._setup.n_rows, train, test)
        self._splitter = make_splitter(self._setup)
        self._splitter.check(self._split)
        self._vicinities = vicinities
        self._n_draws = check_count("n_draws", n_draws)
        self._seed = int(as_generator(random_state).integers(2**31))
        # Each estimator and param_grid that has been passed, and its plan.
        self._plans: list[tuple[object, object, Plan]] = []
        # Models share these if they may have the same columns moved. A fold keeps its draws by
        # vicinity, so such models must be given the same objects.
        self._candidates: dict[Hashable, Candidates] = {}
        self._folds: dict[Hashable, tuple[Fold, list[Fold]]] = {}
        self._tuners: dict[tuple[ModelGrid, object, float], Tuner] = {}

    def tuned(
        self,
        estimator: BaseEstimator | str,
        param_grid: Params | ParamGrid | None = None,
        *,
        scoring: str | Scorer | None = None,
        input_noise: float = 0.0,
    ) -> pd.DataFrame:
        """Tune each method inside the training rows, and score it on the test rows.

        The arguments are those of `compare`, but a callable scorer may get standardised rows, and
        a model that only predicts. Pass the same objects again to reuse the fits.

        Returns
        -------
        DataFrame
            The test ``score`` and the chosen ``width``, indexed by method with ERM first.
        """
        with one_thread_with_notes() as notes:
            tuner, fold = self._prepare(estimator, param_grid, scoring, input_noise)
            plan = tuner.plan
            erm_score = _test_score(plan, fold, tuner.erm_setting, None)
            rows = {"erm": (erm_score, 0.0)}
            for method, vicinities in plan.candidates.items():
                setting, candidate = tuner.choices[method]
                if candidate is None:
                    rows[method] = rows["erm"]
                else:
                    score = _test_score(plan, fold, setting, vicinities[candidate])
                    rows[method] = (score, widths_of(vicinities)[candidate])
        _warn(notes)
        return pd.DataFrame.from_dict(rows, orient="index", columns=["score", "width"])

    def fixed(
        self,
        estimator: BaseEstimator | str,
        param_grid: Params | ParamGrid | None = None,
        *,
        scoring: str | Scorer | None = None,
    ) -> pd.DataFrame:
        """Try each width at tuned ERM's setting. The arguments are those of `tuned`.

        Returns
        -------
        DataFrame
            For each ``method`` and ``width``: the ``test_gain`` over ERM, and what the inner
            folds foretold, the ``validated_gain`` and ``eta``. Eta is for the 0-1 or squared loss,
            or for minus the scores of a callable that scores each row.
        """
        with one_thread_with_notes() as notes:
            tuner, fold = self._prepare(estimator, param_grid, scoring, input_noise=0.0)
            plan, setting = tuner.plan, tuner.erm_setting
            if callable(scoring):
                eta_scoring = replace(plan.scoring, scorer=scoring)
            else:
                eta_scoring = plan.scoring.with_plain_loss(self._setup.task)
            erm_tested = _test_score(plan, fold, setting, None)
            erm_validated = tuner.validate(setting, None)
            rows = []
            for method, vicinities in plan.candidates.items():
                for width, vicinity in zip(widths_of(vicinities), vicinities, strict=True):
                    eta = _validated_eta(tuner, vicinity, eta_scoring)
                    test_gain = _test_score(plan, fold, setting, vicinity) - erm_tested
                    validated_gain = tuner.validate(setting, vicinity) - erm_validated
                    rows.append((method, width, test_gain, validated_gain, eta))
        _warn(notes)
        return pd.DataFrame(rows, columns=["method", "width", "test_gain", "validated_gain", "eta"])

    def _prepare(
        self,
        estimator: BaseEstimator | str,
        param_grid: Params | ParamGrid | None,
        scoring: str | Scorer | None,
        input_noise: float,
    ) -> tuple[Tuner, Fold]:
        """Return the tuner and the outer fold. What an earlier call has made is used again."""
        check_input_noise(input_noise, self._setup.X)
        resolved_scoring = replace(
            resolve_scoring(scoring, self._setup.task, self._setup.y),
            needs_real_models=False,  # Even the user's own scorer must take the shared fits.
            input_noise=input_noise,
        )
        plan = self._plan(estimator, param_grid, resolved_scoring)
        plan = replace(plan, scoring=resolved_scoring)

        step_names = tuple(name for name, _ in plan.grid.preprocessing)
        # A vectorizer may be the model's own, and is then not for others to share.
        owner = plan.grid if "vectorize" in step_names else None
        kind = (step_names, owner, _movable_columns(plan.setup))
        if kind not in self._folds:
            outer = Fold(plan.setup, plan.grid.preprocessing, self._split, self._seed)
            self._folds[kind] = outer, inner_folds(plan, self._split.train, self._seed)
        outer, inner = self._folds[kind]

        key = (plan.grid, scoring, input_noise)
        if key not in self._tuners:
            self._tuners[key] = Tuner(plan, inner)
        return self._tuners[key], outer

    def _plan(
        self,
        estimator: BaseEstimator | str,
        param_grid: Params | ParamGrid | None,
        scoring: Scoring,
    ) -> Plan:
        for known_estimator, known_grid, plan in self._plans:
            if known_estimator is estimator and known_grid is param_grid:
                return plan
        check_plain_model(estimator)
        setup = resolve_setup(
            estimator,
            self._setup.X,
            self._setup.y,
            task=self._setup.task,
            vicinities=self._vicinities,
            independent=self._setup.independent,
            quick=self._setup.quick,
            has_param_grid=param_grid is not None,
        )
        plan = make_plan(
            setup,
            param_grid,
            scoring,
            self._splitter,
            [self._split],
            split_seeds=[self._seed],
            model_seed=self._seed,
            n_draws=self._n_draws,
        )
        shared = self._candidates.setdefault(_movable_columns(setup), plan.candidates)
        plan = replace(plan, candidates=shared)
        self._plans.append((estimator, param_grid, plan))
        return plan


def _movable_columns(setup: Setup) -> Hashable:
    return tuple(setup.columns.continuous), setup.columns.never_moved


def _test_score(plan: Plan, fold: Fold, setting: int, vicinity: Vicinity | None) -> float:
    return fold.score(fold.fit_to_score(plan.grid, setting, vicinity), plan.scoring)


def _validated_eta(tuner: Tuner, vicinity: Vicinity, scoring: Scoring) -> float:
    etas = []
    for fold in tuner.folds:
        model = fold.fit_to_score(tuner.plan.tuning_grid, tuner.erm_setting, vicinity)
        etas.append(fold.eta(model, vicinity, scoring))
    return float(np.mean(etas))


def _warn(notes: list[str]) -> None:
    for note in notes:
        warnings.warn(note, stacklevel=3)
