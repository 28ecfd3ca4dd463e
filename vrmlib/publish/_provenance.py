"""What a build ran on and with: as data, as the provenance page and as a BibTeX citation."""

import importlib.metadata
import platform
import subprocess
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_info

from vrmlib._version import __version__
from vrmlib.datasets import list_datasets, load_dataset
from vrmlib.publish._results import FORMAT

UNKNOWN = "unknown"

_NUMERICAL = ("numba", "numpy", "pandas", "scikit-learn", "scipy")
_SHOWN = (*_NUMERICAL, "matplotlib", "papermill", "jupyter-book", "sphinx")

_PAPER = {
    "author": "Zhang, Chao and Hsieh, Min-Hsiu and Tao, Dacheng",
    "title": "Generalization Bounds for Vicinal Risk Minimization Principle",
    "year": "2018",
    "eprint": "1811.04351",
    "archiveprefix": "arXiv",
}


def collect(
    root: Path, parameters: Mapping[str, Any], seconds: Mapping[str, float | None]
) -> dict[str, Any]:
    """Return the content of ``provenance.json``. A chapter that did not run has no seconds."""
    head, modified = _commit(root)
    return {
        "format": FORMAT,
        "built": datetime.now(UTC).strftime("%Y-%m-%d %H:%M UTC"),
        "commit": head,
        "modified": modified,
        **parameters,
        "platform": _platform(),
        "versions": {
            "python": platform.python_version(),
            "vrmlib": __version__,
            **{name: importlib.metadata.version(name) for name in _SHOWN},
        },
        "data": {name: load_dataset(name).checksum for name in list_datasets(texts=True)["name"]},
        "seconds": {
            name: None if took is None else round(took, 1) for name, took in seconds.items()
        },
    }


def _platform() -> dict[str, str]:
    """Return what decides the last digits of a computation."""
    simd = np.show_config(mode="dicts").get("SIMD Extensions", {})
    blas = {str(pool["architecture"]) for pool in threadpool_info() if "architecture" in pool}
    return {
        "system": " ".join([platform.system(), platform.machine(), *platform.libc_ver()]).strip(),
        "simd": " ".join(simd.get("baseline", []) + simd.get("found", [])),
        "blas": " ".join(sorted(blas)),
        **{name: importlib.metadata.version(name) for name in _NUMERICAL},
    }


def _commit(root: Path) -> tuple[str, bool]:
    """Return the commit of the sources, and whether files have changed since."""
    if (root / ".git").exists():
        git = ["git", "--no-optional-locks", "-C", str(root)]
        try:
            head = subprocess.check_output([*git, "rev-parse", "HEAD"], stderr=subprocess.PIPE)
            edits = subprocess.check_output([*git, "status", "--porcelain", "--untracked-files=no"])
        except (OSError, subprocess.CalledProcessError):
            return UNKNOWN, False
        return head.decode().strip(), bool(edits)
    # An installed copy has no repository, so hatch_build.py writes "HASH" or "HASH+modified".
    stamp = root / "COMMIT"
    if not stamp.is_file():
        return UNKNOWN, False
    commit, _, state = stamp.read_text().partition("+")
    return commit.strip(), bool(state)


def markdown(provenance: Mapping[str, Any]) -> str:
    """Return the sections of the provenance page."""
    edits = ", with uncommitted changes" if provenance["modified"] else ""
    build = [
        ("Commit", f"`{provenance['commit']}`{edits}"),
        ("Built", provenance["built"]),
        ("Profile", provenance["profile"]),
        ("Seed", provenance["seed"]),
        ("System", provenance["platform"]["system"]),
        ("Vector instructions", provenance["platform"]["simd"] or UNKNOWN),
        ("BLAS kernels", provenance["platform"]["blas"] or UNKNOWN),
    ]
    times = [
        (f"[]({chapter}.ipynb)", "not run" if seconds is None else f"{seconds:.0f}")
        for chapter, seconds in provenance["seconds"].items()
    ]
    data = [(name, f"`{checksum[:16]}`") for name, checksum in provenance["data"].items()]
    return "\n".join(
        [
            _section("This build", ("Setting", "Value"), build),
            _section("Versions", ("Package", "Version"), provenance["versions"].items()),
            _section("Data", ("Data set", "SHA-256 begins"), data),
            _section("Time for each chapter", ("Chapter", "Seconds on one core"), times),
        ]
    )


def _section(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = (f"| {left} | {right} |\n" for left, right in [header, (":--", ":--"), *rows])
    return f"## {title}\n\n{''.join(lines)}"


def bibtex(provenance: Mapping[str, Any], repository_url: str) -> str:
    """Return the entries for the paper and for this build of the book. The URL may be empty."""
    note = f"Version {provenance['versions']['vrmlib']}"
    if provenance["commit"] != UNKNOWN:
        note += f", commit {provenance['commit'][:12]}"
    if provenance["modified"]:
        note += ", with uncommitted changes"
    book = {
        "author": "{The vrmlib project}",
        "title": "Vicinal risk minimization: an executable book and the vrmlib package",
        "year": provenance["built"][:4],
        "note": note,
        "url": repository_url,
    }
    return f"{_bibtex_entry('zhang2018vrm', _PAPER)}\n{_bibtex_entry('vrmlib', book)}"


def _bibtex_entry(key: str, fields: Mapping[str, str]) -> str:
    lines = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items() if value)
    return f"@misc{{{key},\n{lines}}}\n"
