"""``python -m benchmarks [SUITE...]``: measure, and store what the Speed page shows."""

import argparse
import dataclasses
import json
import platform
from importlib import import_module, metadata
from pathlib import Path

from vrmlib.experiments.speed import SUITES

PACKAGES = ("numpy", "scipy", "scikit-learn", "numba", "pot")
RESULTS = Path(__file__).parent / "results"


def _processor() -> str:
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    names = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return next(names, platform.processor() or platform.machine())


def _run(suite: str) -> None:
    rows = import_module(f"benchmarks.{suite}").measure()
    for row in rows:
        ratio = row.ours / row.theirs
        target = "" if row.max_ratio is None else f" (target: at most {row.max_ratio:.3g})"
        print(f"{row.work} / {row.peer} [{row.unit}]: {ratio:.3g}{target}", flush=True)
    versions = ", ".join(f"{name} {metadata.version(name)}" for name in PACKAGES)
    record = {
        "machine": f"{_processor()}; Python {platform.python_version()}, {versions}",
        "measurements": [dataclasses.asdict(row) for row in rows],
    }
    RESULTS.mkdir(exist_ok=True)
    (RESULTS / f"{suite}.json").write_text(json.dumps(record, indent=1) + "\n")


def main() -> None:
    """Run the named suites, or all of them."""
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=f"any of {', '.join(SUITES)}")
    suites = parser.parse_args().suites or SUITES
    unknown = sorted(set(suites) - set(SUITES))
    if unknown:
        parser.error(f"no suite {unknown[0]!r}; choose from {', '.join(SUITES)}")
    for suite in suites:
        _run(suite)


if __name__ == "__main__":
    main()
