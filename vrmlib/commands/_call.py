"""The library calls behind a command on a table, which can be both run and printed as code."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from vrmlib.datasets import Table, read_table


@dataclass(frozen=True)
class TableCall:
    """A call of `read_table`, then one of ``function`` with a model's name and that table."""

    function: Callable[..., Any]
    path: str
    target: str
    model: str
    reader_options: Mapping[str, Any]
    options: Mapping[str, Any]

    def read(self) -> Table:
        return read_table(self.path, self.target, **self.reader_options)

    def run(self, table: Table, **run_options: Any) -> Any:
        """Return the function's result. ``run_options`` must not change it: `code` omits them."""
        from_table = {name: getattr(table, name) for name in self._table_attributes()}
        return self.function(
            self.model, table.X, table.y, **from_table, **self.options, **run_options
        )

    def code(self) -> str:
        """Return a script that makes the same two calls."""
        name = self.function.__name__
        reader_arguments = [repr(self.path), repr(self.target)]
        arguments = [repr(self.model), "table.X", "table.y"]
        arguments += [f"{each}=table.{each}" for each in self._table_attributes()]
        lines = [
            f"from vrmlib import {name}",
            "from vrmlib.datasets import read_table",
            "",
            _format_call("table = read_table", reader_arguments, self.reader_options),
            _format_call(f"result = {name}", arguments, self.options),
            "print(result)",
        ]
        return "\n".join(lines)

    def _table_attributes(self) -> list[str]:
        """Return the attributes of the table that the function takes under the same names."""
        names = ["task", "groups"]
        if "time" in self.reader_options:
            names.append("times")
        if "independent" not in self.options:
            names.append("independent")
        return names


def _format_call(start: str, arguments: list[str], options: Mapping[str, Any]) -> str:
    keywords = [f"{name}={value!r}" for name, value in options.items()]
    lines = [f"    {argument}," for argument in arguments + keywords]
    return "\n".join([f"{start}(", *lines, ")"])
