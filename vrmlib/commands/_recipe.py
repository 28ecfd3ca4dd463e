"""What a command was asked to do, which can be both run and printed as code."""

import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from vrmlib.commands._destination import write_atomically
from vrmlib.datasets import Table, read_table


@dataclass(frozen=True)
class Recipe:
    """A call of `read_table`, then one of ``function`` with a model's name and that table."""

    function: Callable[..., Any]
    path: str
    target: str
    model: str
    reading: Mapping[str, Any]
    options: Mapping[str, Any]

    def read(self) -> Table:
        return read_table(self.path, self.target, **self.reading)

    def run(self, table: Table, **without_effect_on_the_result: Any) -> Any:
        data = {name: getattr(table, name) for name in self._from_table}
        return self.function(
            self.model, table.X, table.y, **data, **self.options, **without_effect_on_the_result
        )

    def code(self) -> str:
        """Return a script that makes the same two calls."""
        name = self.function.__name__
        data = ["table.X", "table.y", *(f"{field}=table.{field}" for field in self._from_table)]
        lines = [
            f"from vrmlib import {name}",
            "from vrmlib.datasets import read_table",
            "",
            _call("table = read_table", [repr(self.path), repr(self.target)], self.reading),
            _call(f"result = {name}", [repr(self.model), *data], self.options),
            "print(result)",
        ]
        return "\n".join(lines)

    def write_report(
        self, path: Path, report: Callable[..., str], result: Any, table: Table
    ) -> None:
        """Write the page that ``report`` makes of the result, with the code that reproduces it."""
        page = report(result, table=table, title=Path(self.path).name, code=self.code())
        write_atomically(path, page)
        print(f"Wrote {path}", file=sys.stderr)

    @property
    def _from_table(self) -> list[str]:
        fields = ["task", "groups"]
        if "time" in self.reading:
            fields.append("times")
        if "independent" not in self.options:
            fields.append("independent")
        return fields


def _call(head: str, arguments: list[str], options: Mapping[str, Any]) -> str:
    arguments = [*arguments, *(f"{name}={value!r}" for name, value in options.items())]
    return "\n".join([f"{head}(", *(f"    {argument}," for argument in arguments), ")"])
