"""Refuses draws that cannot fit into the memory that this process may use."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

from vrmlib._input.tables import Matrix, row_width

# The draws, a temporary and the model's own copy are in memory together.
_COPIES_IN_MEMORY = 3
# Asking for the limits takes longer than making so few draws.
_BYTES_ALWAYS_ALLOWED = 10**7
_OWN_GROUPS = Path("/proc/self/cgroup")
_ALL_GROUPS = Path("/sys/fs/cgroup")
# For each version of Linux's control groups: the controller's name, and the file of its limit.
_LIMIT_FILES = {"": "memory.max", "memory": "memory.limit_in_bytes"}


def check_memory(X: Matrix, n_draws: int, alternative: str = "") -> None:
    """Refuse, before allocating, a number of draws that this process cannot hold."""
    # Each draw also stores a target, a weight and an origin.
    per_draw = _COPIES_IN_MEMORY * 8 * X.shape[0] * (row_width(X) + 3)
    if per_draw * n_draws <= _BYTES_ALWAYS_ALLOWED:
        return
    memory = min([psutil.virtual_memory().total, *_room_under_ulimit(), *_group_limits()])
    if per_draw * n_draws > memory:
        most = memory // per_draw
        advice = f"Lower n_draws to {most:,} or less." if most else "Use fewer rows or columns."
        raise ValueError(
            f"n_draws={n_draws:,} for {X.shape[0]:,} rows needs about "
            f"{per_draw * n_draws / 1e9:,.1f} GB of memory, and this process may use "
            f"{memory / 1e9:,.1f} GB. {advice} {alternative}".rstrip()
        )


def _room_under_ulimit() -> Iterator[int]:
    """Yield the bytes left under ``ulimit -v`` and ``ulimit -d``, which libraries use up too."""
    if not hasattr(psutil, "RLIMIT_AS"):
        return
    process = psutil.Process()
    used = process.memory_info()
    for resource, n_used in ((psutil.RLIMIT_AS, used.vms), (psutil.RLIMIT_DATA, used.data)):
        limit, _ = process.rlimit(resource)
        if limit != psutil.RLIM_INFINITY:
            yield max(limit - n_used, 0)


def _group_limits() -> Iterator[int]:
    """Yield the limits that a container or a batch scheduler sets, at every level above us."""
    lines = _OWN_GROUPS.read_text().splitlines() if _OWN_GROUPS.exists() else []
    for _, controller, path in (line.split(":", 2) for line in lines):
        if controller in _LIMIT_FILES:
            group = Path(path.lstrip("/"))
            for level in (group, *group.parents):
                with suppress(OSError, ValueError):  # A level may be hidden, or say "max".
                    yield int(
                        (_ALL_GROUPS / controller / level / _LIMIT_FILES[controller]).read_text()
                    )
