"""How much work a comparison expects, for its estimate of the time left."""

from vrmlib.comparison._plan import Plan
from vrmlib.comparison._splits import Split
from vrmlib.comparison._tuning import expected_tuning_work

# Tuning picks a width above zero in about this share of the splits.
_SHARE_OF_WIDTHS_CHOSEN = 0.7


def expected_split_work(plan: Plan, split: Split, seed: int, with_curves: bool) -> float:
    """Return the work of tuning and testing on one split, in the units of `ModelGrid.work`."""
    n_rows = len(split.train)
    if with_curves:
        n_vicinal_fits: float = sum(map(len, plan.candidates.values()))
    else:
        n_vicinal_fits = _SHARE_OF_WIDTHS_CHOSEN * len(plan.candidates)
    tuning = expected_tuning_work(plan, split.train, seed)
    return tuning + _work_of_fits(plan, n_rows, n_vicinal_fits)


def expected_refit_work(plan: Plan) -> float:
    """Return the work of fitting each method's model on all rows."""
    return _work_of_fits(plan, plan.setup.n_rows, n_vicinal_fits=len(plan.candidates))


def _work_of_fits(plan: Plan, n_rows: int, n_vicinal_fits: float) -> float:
    erm, vicinal = (plan.grid.work(n_rows, on_draws=each) for each in (False, True))
    return erm + n_vicinal_fits * vicinal
