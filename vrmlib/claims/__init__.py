"""The paper's statements, each with a check that decides its verdict."""

from vrmlib.claims._finding import Finding, check, check_all
from vrmlib.claims._machine_checked import COQ_MARKS as COQ_MARKS
from vrmlib.claims._scorecard import scorecard

__all__ = ["Finding", "check", "check_all", "scorecard"]
