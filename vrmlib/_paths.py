"""The package's folder, and the folder that holds the book and the benchmark results."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent

# A wheel carries the book and the benchmark results inside the package; see hatch_build.py.
PROJECT = PACKAGE / "_project" if (PACKAGE / "_project").is_dir() else PACKAGE.parent
