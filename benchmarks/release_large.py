"""The one comparison with the release that takes most of an hour, and so has a suite to itself."""

from benchmarks._harness import Measurement
from benchmarks.release import against_release


def measure() -> list[Measurement]:
    """Time a support vector machine on thousands of rows."""
    return [against_release("svm", "5,000 x 20", 5)]
