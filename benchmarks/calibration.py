"""Measure both error rates of `compare`'s recommendation, and store the runs for the book.

Each run is stored as it ends, and a later call goes on from there. All the runs together take
several hours on one core. After a change to `compare`, start again with --restart.
"""

import argparse
import time
from pathlib import Path

import pandas as pd
from tqdm import tqdm

from vrmlib.experiments.calibration import SCENARIOS, STORED_RUNS, error_rates, run_all, stored_runs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--restart", action="store_true", help="discard the stored runs")
    parser.add_argument("--minutes", type=float, default=float("inf"), help="CPU time to spend")
    args = parser.parse_args()
    path = Path(str(STORED_RUNS))
    done = [] if args.restart else stored_runs().to_dict("records")
    total = sum(each.n_runs for each in SCENARIOS)
    is_first = not done
    for run in tqdm(run_all(done), initial=len(done), total=total):
        pd.DataFrame([run]).to_csv(
            path, mode="w" if is_first else "a", header=is_first, index=False, float_format="%.5g"
        )
        is_first = False
        if time.process_time() > 60 * args.minutes:
            break
    print(error_rates(stored_runs()).to_string(index=False, float_format="{:.3f}".format))


if __name__ == "__main__":
    main()
