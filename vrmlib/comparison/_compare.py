"""Does VRM beat tuned ERM on these data?"""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.parallel import Parallel, delayed
from tqdm import tqdm

from vrmlib._checks import Seed, as_generator
from vrmlib._input.models import final_model
from vrmlib._input.tables import take_rows
from vrmlib.comparison import _planning, _wording
from vrmlib.comparison._assessment import Assessment
from vrmlib.comparison._candidates import resolve_families, width_name
from vrmlib.comparison._cautions import cautions, class_counts
from vrmlib.comparison._fold import Noise
from vrmlib.comparison._grids import is_fast
from vrmlib.comparison._result import Comparison
from vrmlib.comparison._scoring import check_probabilities, resolve_scoring
from vrmlib.comparison._search import Outcome, Plan, fit_on_all_rows, isolated, run_split
from vrmlib.comparison._splits import Split, outer_splits

# Beyond these many rows one round of folds is precise enough: for any model, or for a slow one
# in quick mode.
_MAX_ROWS_TO_REPEAT = 10_000
_MAX_ROWS_TO_REPEAT_QUICKLY = 2000
# Test rows are scored on several noisy copies, until there are about this many.
_NOISY_ROWS = 4000
_MOST_NOISY_COPIES = 4
_EXAMPLE_ROWS = 4


def compare(
    estimator: Any,
    X: Any,
    y: Any,
    *,
    vicinities: Any = None,
    param_grid: Any = None,
    scoring: Any = None,
    cv: Any = None,
    groups: Any = None,
    n_jobs: int | None = None,
    random_state: Seed = None,
    task: str | None = None,
    x_std: Any = None,
    input_noise: float = 0.0,
    quick: bool = False,
    progress: bool = False,
    times: Any = None,
    positive: Any = None,
    shape: tuple[int, ...] | None = None,
    n_channels: int | None = None,
    independent: bool = False,
) -> Comparison:
    """Find out whether a vicinity beats tuned ERM on your data.

    On the training rows of each split, three inner folds tune first ERM's regularisation and then
    each vicinity's width, with zero width among the candidates. All methods are scored on the
    same held-out rows. A vicinity is recommended only if a one-sided t test at 5%, divided among
    the vicinities, finds a gain.

    The standard error comes from how the gain varies over the held-out rows, or over whole groups
    or stretches of time. A score that is no mean over rows, such as AUC, is taken apart by the
    jackknife. The test is an approximation for learners that one row cannot sway; the chapter
    "When does VRM help?" measures how often it errs.

    Parameters
    ----------
    estimator : estimator or str
        A classifier, regressor or ``Pipeline``, or one of ``"linear"`` (``"logistic"`` or
        ``"ridge"``), ``"svm"`` (or ``"svc"``; up to 20,000 rows), ``"tree"``, ``"forest"``,
        ``"boosting"``, ``"knn"`` and ``"mlp"``. Logistic and least-squares regression, behind a
        ``StandardScaler`` or on columns of like size, use the exact vicinal models. Others get up
        to 12 draws a row. The named models standardise the columns, unless those are pixels,
        samples or counts.
    X : array-like, DataFrame or sparse matrix of shape (n_samples, n_features)
        At least 10 rows. Missing numbers are imputed and categories encoded inside the folds,
        unless your pipeline does so. Categories, binary features and exact values never move;
        see :ref:`columns-that-stay`.
    y : array-like of shape (n_samples,)
        The targets.
    vicinities : list or dict, optional
        By default ``["gaussian", "uniform_ball", "mixup"]`` (only the last for sparse X), each at
        four widths. The other names are ``"affine"``, ``"elastic"``, ``"time_shift"``,
        ``"time_warp"`` and ``"dropout"``. A vicinity object is tried at half, once and twice its
        width. A dict maps names of your choice to lists of exact candidates.
    param_grid : dict or list of dict, optional
        The estimator's settings, as for ``GridSearchCV``; list the most regularised first. The
        usual estimators, XGBoost and LightGBM have a default grid, in the units of X and y, to
        which the model as you passed it is added. Noise acts as a penalty, so for any other model
        only an image or series vicinity can be recommended, unless you give a grid. ``{}`` accepts
        the model as it is.
    scoring : str or callable, optional
        A scikit-learn scorer. By default accuracy, or :math:`R^2`. A callable may return a score
        for each row, which gives a more precise test.
    cv : int, "time", splitter or iterable of splits, optional
        By default 5 folds, stratified for classes and repeated up to 3 times. With ``"time"``, or
        any splits that train only on earlier rows, the inner folds keep the order too.
    groups : array-like of shape (n_samples,), optional
        Rows of one group stay on one side of every split, outer and inner.
    n_jobs : int, optional
        How many splits joblib runs at once. Inside ``joblib.parallel_config(backend="dask")``
        they run on a Dask cluster. The result does not depend on it.
    random_state : int or random generator, optional
        Seeds the folds, the draws, and the estimator if it has no seed.
    task : {"classification", "regression"}, optional
        For a named model. Text is taken for classes, and fractions for amounts. Whole numbers are
        what the scorer is for; with no scorer, up to 10 different ones are classes, more than 20
        are amounts, and in between you must say.
    x_std : array-like of shape (n_samples, n_features), optional
        The known measurement error of each cell. It widens the Gaussian candidates.
    input_noise : float, default=0.0
        Add Gaussian noise of this many standard deviations to every held-out row, in tuning too.
    quick : bool, default=False
        Use two widths, fewer splits and draws, and smaller named models. This costs power.
    progress : bool, default=False
        Show a progress bar on standard error.
    times : array-like of shape (n_samples,), optional
        When each row was recorded. Models are then tested only on later rows, and rows of one
        time stay on one side of every split.
    positive : label, optional
        The positive class, for scores such as ``"f1"``. By default 1 or True if that is a label,
        and otherwise the rarer class.
    shape : tuple of int, optional
        The rows are images of this (height, width) or (height, width, channels). The default
        vicinities are then ``"affine"`` and ``"elastic"``, which without it assume a grey square.
    n_channels : int, optional
        The rows are series, with this many channels one after another. The default vicinities
        are then ``"time_shift"`` and ``"time_warp"``.
    independent : bool, default=False
        Assert that equal rows are separate cases. Otherwise, and with no ``groups``, rows that
        repeat more often than chance explains stay on one side of every fold. Splits that you
        give, and the order in time, are left as they are.

    Returns
    -------
    Comparison
        The recommendation, the table behind it and each method's model, fitted.

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> from vrmlib import compare
    >>> X, y = load_diabetes(return_X_y=True)
    >>> result = compare("ridge", X, y, vicinities=["gaussian"], cv=3, random_state=0)
    >>> result.recommendation, result.best_estimator.predict(X[:2]).shape
    ('erm', (2,))
    """
    rng, name = as_generator(random_state), estimator if isinstance(estimator, str) else None
    with isolated() as notes:
        data = _planning.check_data(X, y, _planning.task_of(estimator, y, task, scoring), x_std)
        _planning.check_noise(input_noise, data)
        n_rows, layout = len(data.y), {"shape": shape, "n_channels": n_channels}
        options = {"input_noise": input_noise, "quick": quick, **layout}
        data = _planning.sparing_codes(
            data, estimator, resolve_families(vicinities, data, **options)
        )
        # A ball's radius depends on how many columns are left to move.
        families = resolve_families(vicinities, data, **options)
        estimator = _planning.model_of(estimator, data, families, param_grid, quick)
        score = resolve_scoring(scoring, data.task, data.y, positive)
        check_probabilities(score, estimator)
        splitter = _planning.splitter_of(data, independent, groups, times)
        repeats = _repeats(n_rows, is_fast(estimator, data.n_classes), quick)
        splits, splitter, description = outer_splits(cv, data.X, data.y, splitter, repeats, rng)
        *seeds, last_seed = rng.integers(2**31, size=len(splits) + 1).tolist()
        trains = [train for train, _ in splits]
        searched = data
        if not score.reads_rows:
            searched = _planning.as_array(data, name or estimator, families, trains[0])
        perturbed = _planning.check_families(families, searched)
        recipe = _planning.plan_models(
            estimator,
            searched,
            families,
            param_grid,
            train=trains[0],
            fewest_rows=min(map(splitter.fewest_training_rows, trains, seeds)),
            keep_own=name is None,
            n_draws=_planning.draws_wanted(n_rows, families, quick),
            seed=last_seed,
        )
        n_copies = int(np.clip(_NOISY_ROWS // n_rows, 1, _MOST_NOISY_COPIES)) if input_noise else 1
        plan = Plan(
            searched,
            replace(recipe, allows_stand_ins=not score.reads_rows),
            _planning.behind_front(families, data, recipe),
            score,
            splitter,
            Noise(input_noise, n_copies),
            _planning.tuning_rows(quick),
        )
        with tqdm(
            total=len(splits) + 1, desc="Comparing", disable=not progress, leave=False
        ) as bar:
            outcomes = _run_splits(plan, splits, seeds, n_jobs, bar)
            found = Assessment(plan, splits, outcomes)
            choices = found.final_choices()
            estimators = fit_on_all_rows(replace(plan, data=data), choices, last_seed)
    notes += [note for outcome in outcomes for note in outcome.notes]
    notes += cautions(plan, splits, by_default=vicinities is None)
    constant_score, beats_it = found.against_a_constant()
    caveats = [_wording.UNTUNED] * (len(recipe.models) == 1) + [_wording.NO_SIGNAL] * (not beats_it)
    if beats_it and (edges := found.edges()):
        caveats.append(_wording.edge_caveat(edges))
    kind = type(final_model(estimator)[1]).__name__
    return Comparison(
        recommendation=found.recommendation,
        table=found.table,
        best_estimator=estimators[found.recommendation],
        curves=found.curves,
        fold_scores=found.fold_scores,
        scoring=score.name,
        task=data.task,
        splits=description,
        perturbed=perturbed,
        notes=tuple(dict.fromkeys(notes)),
        estimators=estimators,
        settings={
            method: recipe.settings[each.setting] or recipe.own_setting
            for method, each in choices.items()
        },
        vicinities={
            method: None if each.candidate is None else families[method][each.candidate]
            for method, each in choices.items()
        },
        width_names={method: width_name(family) for method, family in families.items()},
        model=kind if name is None else f"{name} ({kind})",
        constant_score=constant_score,
        class_counts=class_counts(plan),
        positive=score.positive,
        input_noise=input_noise,
        n_rows=n_rows,
        rows_to_settle=found.rows_to_settle(),
        examples=_examples(plan, found.table, choices),
        caveats=tuple(caveats),
    )


def _repeats(n_rows: int, is_fast: bool, quick: bool) -> int:
    limit = _MAX_ROWS_TO_REPEAT_QUICKLY if quick and not is_fast else _MAX_ROWS_TO_REPEAT
    return 1 if n_rows > limit else 3 if is_fast and not quick else 2


def _run_splits(
    plan: Plan, splits: list[Split], seeds: list[int], n_jobs: int | None, bar: Any
) -> list[Outcome]:
    jobs = (delayed(run_split)(plan, *each) for each in zip(splits, seeds, strict=True))
    outcomes = []
    for outcome in Parallel(n_jobs, return_as="generator")(jobs):
        outcomes.append(outcome)
        bar.update()
    return outcomes


def _examples(plan: Plan, table: pd.DataFrame, choices: Any) -> tuple[Any, Any, Any] | None:
    """Return the best image or series vicinity, if there is one, and a few rows to show it on."""
    for name in table[1:].sort_values("score", ascending=False, kind="stable")["method"]:
        if (vicinity := plan.families[name][choices[name].candidate or 0]).needs_layout:
            firsts = np.sort(np.unique(plan.data.y, return_index=True)[1])
            rows = firsts[:_EXAMPLE_ROWS]
            return vicinity, take_rows(plan.data.X, rows), plan.data.y[rows]
    return None
