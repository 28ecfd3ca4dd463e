"""The ``vrmlib`` command. Each subcommand is a module of `vrmlib.commands`."""

import argparse
import importlib
import os
import sys
from collections.abc import Sequence
from concurrent.futures.process import BrokenProcessPool
from typing import NoReturn

from vrmlib._signals import signals_as_interrupts
from vrmlib._version import __version__

# Each has add_parser(subparsers), which sets the default run(args) -> exit status.
COMMANDS = ("compare", "bounds", "build", "verify", "notebooks", "claims")

FAILED = 1
BAD_INPUT = 2
INTERRUPTED = 130
BROKEN_PIPE = 141


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(BAD_INPUT, f"{self.prog}: error: {message} (see {self.prog} --help)\n")


def make_parser() -> argparse.ArgumentParser:
    """Return the parser of the command and all its subcommands."""
    parser = _Parser(
        prog="vrmlib", description="Vicinal risk minimization: try it on data, or rerun the book."
    )
    parser.add_argument("--version", action="version", version=f"vrmlib {__version__}")
    subparsers = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name in COMMANDS:
        importlib.import_module(f"vrmlib.commands.{name}").add_parser(subparsers)
    return parser


def _one_line(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror and error.filename:
        return f"{error.filename}: {error.strerror}"
    return " ".join(str(error).split())


def main(argv: Sequence[str] | None = None) -> int:
    """Run one subcommand and return its exit status.

    A subcommand reports bad input by raising ValueError, OSError or ImportError.
    """
    args = make_parser().parse_args(argv)
    try:
        with signals_as_interrupts():
            status = int(args.run(args))
        sys.stdout.flush()
        return status
    except KeyboardInterrupt:
        print(f"vrmlib {args.command}: interrupted", file=sys.stderr)
        return INTERRUPTED
    except BrokenPipeError:
        # Python flushes once more at exit, which would print the same error.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return BROKEN_PIPE
    except BrokenProcessPool:
        cause = "A worker was killed, most likely for lack of memory. Try --jobs 1, or fewer rows."
        status = FAILED
    except MemoryError:
        cause, status = "Out of memory. Try fewer rows or columns.", FAILED
    except (ValueError, OSError, ImportError) as error:
        cause, status = _one_line(error), BAD_INPUT
    print(f"vrmlib {args.command}: error: {cause}", file=sys.stderr)
    return status
