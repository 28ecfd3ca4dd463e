"""Measure both error rates of `compare`'s recommendation, and store the runs for the book.

Each run is stored as it ends, so you may stop at any time, and a later call goes on from there.
All the runs together take about two hours on one core. After a change to `compare`, start again
with --restart.
"""

import argparse
from pathlib import Path

import pandas as pd
from joblib import Parallel, delayed
from tqdm import tqdm

from vrmlib.experiments.calibration import (
    STORED_RUNS,
    error_rates,
    missing_seeds,
    run_once,
    stored_runs,
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--restart", action="store_true", help="discard the stored runs")
    parser.add_argument("--jobs", type=int, default=1, help="processes (default: 1)")
    args = parser.parse_args()
    path = Path(str(STORED_RUNS))
    seeds = missing_seeds([] if args.restart else stored_runs()["seed"])
    # In the order of the seeds, so that a stop does not favour the runs that end soonest.
    runs = Parallel(args.jobs, return_as="generator", batch_size=1)(map(delayed(run_once), seeds))
    for number, run in enumerate(tqdm(runs, total=len(seeds))):
        is_first = args.restart and number == 0
        pd.DataFrame([run]).to_csv(
            path, mode="w" if is_first else "a", header=is_first, index=False, float_format="%.5g"
        )
    print(error_rates(stored_runs()).to_string(index=False, float_format="{:.3f}".format))


if __name__ == "__main__":
    main()
