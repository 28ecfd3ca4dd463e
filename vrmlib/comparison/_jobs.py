"""Runs the outer splits, in this process or in workers."""

import os
from typing import NamedTuple

from sklearn.utils.parallel import Parallel, delayed

from vrmlib._progress import Progress, Task
from vrmlib._signals import end_with_parent
from vrmlib.comparison._economy import count_curve_splits
from vrmlib.comparison._evaluation import SplitResult, tune_and_test
from vrmlib.comparison._plan import Plan
from vrmlib.comparison._splits import Split


class Job(NamedTuple):
    """An outer split. ``with_curves`` says whether every width is tested on it."""

    split: Split
    seed: int
    with_curves: bool


def make_jobs(plan: Plan, splits: list[Split], seeds: list[int]) -> list[Job]:
    """Return a job for each split. For a slow model, only the last few give curves."""
    n_curves = count_curve_splits(splits) if plan.is_slow else len(splits)
    with_curves = [False] * (len(splits) - n_curves) + [True] * n_curves
    return list(map(Job, splits, seeds, with_curves))


def run_splits(
    plan: Plan, jobs: list[Job], n_jobs: int | None, progress: Progress
) -> list[SplitResult]:
    """Return each job's result. The jobs are the first tasks of ``progress``."""
    tasks = progress.tasks[: len(jobs)]
    calls = (
        delayed(_run)(plan, job, task, os.getpid()) for job, task in zip(jobs, tasks, strict=True)
    )
    results = []
    for result, task in zip(Parallel(n_jobs, return_as="generator")(calls), tasks, strict=True):
        results.append(result)
        progress.finish(task)

    # Where the score is undefined on the last splits, earlier ones must give the curves.
    n_curves = sum(job.with_curves for job in jobs)
    scored = [number for number, result in enumerate(results) if result.is_scored]
    for number in scored[-n_curves:]:
        if not jobs[number].with_curves:
            results[number] = tune_and_test(plan, *jobs[number]._replace(with_curves=True))
    return results


def _run(plan: Plan, job: Job, task: Task, caller_pid: int) -> SplitResult:
    end_with_parent(caller_pid)
    with task.running():
        return tune_and_test(plan, *job)
