"""The named queries: the SQL files under `queries/`, which has a folder for each study.

A file opens with comment lines: what it answers, then `-- $name (type = default): meaning` for each
parameter, and `-- uses: other, ...` for the queries that it reads as tables and whose parameters it shares. A query
that is meant for users also has a line `-- summary: ...`, which `query` lists. The others are steps toward those.
"""

import re
import textwrap
from collections.abc import Collection, Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

from corpusdb.errors import NotFoundError, UsageError
from corpusdb.files import bundled
from corpusdb.words import quoted, suggestion

_PARAMETER = re.compile(r"\$(\w+) \((text|int|real|list)(?: =(.*?))?\): (.*)")


class Parameter(NamedTuple):
    """`default` is None for a parameter that must be given."""

    name: str
    type: str
    default: str | None
    meaning: str

    def convert(self, value: object) -> object:
        if self.type == "list":
            items = value if isinstance(value, Iterable) and not isinstance(value, str) else str(value).split(",")
            return list(dict.fromkeys(name for item in items if (name := str(item).strip())))
        if self.type == "text":
            return str(value)
        if self.type == "real":
            if not re.fullmatch(r"[0-9]*\.?[0-9]+(e-?[0-9]{1,2})?", str(value).strip()):
                raise UsageError(f"The parameter {self.name} is {quoted(value)}. Give a number.")
            return float(str(value))
        if not re.fullmatch("[0-9]{1,18}", str(value).strip()):
            raise UsageError(f"The parameter {self.name} is {quoted(value)}. Give a whole number.")
        return int(str(value))


class Query(NamedTuple):
    name: str
    about: str
    own_parameters: tuple[Parameter, ...]
    uses: tuple[str, ...]
    body: str
    summary: str | None = None

    def _chain(self, stored: Collection[str] = ()) -> list["Query"]:
        """The queries that this one needs, each after those that it needs, and then itself; but none that is stored."""
        if self.name in stored:
            return []
        needed = [query for name in self.uses for query in named(name)._chain(stored)]
        return list(dict.fromkeys([*needed, self]))

    def reads(self) -> list[str]:
        """The names of the queries whose SQL is part of this one's, its own among them."""
        return [query.name for query in self._chain()]

    @property
    def parameters(self) -> dict[str, Parameter]:
        return {parameter.name: parameter for query in self._chain() for parameter in query.own_parameters}

    def sql(self, stored: Collection[str] = ()) -> str:
        """`stored` names queries whose rows stand in temporary tables of the same names."""
        return _with(self._chain(stored)[:-1], self.body)

    def feeding(self, select: str, stored: Collection[str] = ()) -> str:
        """SQL for a `select` that reads this query, and those that it uses, as tables."""
        return _with(self._chain(stored), select)

    def shown(self) -> str:
        """The SQL under a header like that of a file."""
        header = textwrap.wrap(self.about, 100)
        for name, kind, default, meaning in self.parameters.values():
            header.append(f"${name} ({kind}{'' if default is None else f' = {default}'.rstrip()}): {meaning}")
        return "".join(f"-- {line}\n" for line in header) + self.sql() + ";\n"

    def bind(self, sql: str, given: Mapping[str, object]) -> dict[str, object]:
        """A value for each parameter that `sql` holds."""
        values, known = {}, self.parameters
        for name in dict.fromkeys(re.findall(r"\$(\w+)", sql)):
            value = given[name] if name in given else known[name].default
            if value is None:
                raise UsageError(f"The query {self.name} needs --param {name}=VALUE: {known[name].meaning}.")
            values[name] = known[name].convert(value) if name in known else value
        return values


def _with(queries: list[Query], select: str) -> str:
    tables = [f"{query.name} AS (\n{textwrap.indent(query.body, '    ')}\n)" for query in queries]
    if not tables:
        return select
    return "WITH " + ",\n".join(tables) + (f",\n{select[5:]}" if select.startswith("WITH ") else f"\n{select}")


@cache
def _files() -> dict[str, Path]:
    return {path.stem: path for path in bundled("queries").glob("*/*.sql")}


def names() -> list[str]:
    return sorted(_files())


@cache
def named(name: str) -> Query:
    if name not in names():
        raise NotFoundError(f"There is no query {quoted(name)}. {suggestion(name, names(), 30)}")
    lines = _files()[name].read_text(encoding="utf-8").splitlines()
    start = next(at for at, line in enumerate(lines) if not line.startswith("--"))
    about, parameters, uses, summary = [], [], [], None
    for line in (line[2:].strip() for line in lines[:start]):
        if match := _PARAMETER.fullmatch(line):
            parameters.append(Parameter(match[1], match[2], match[3] and match[3].strip(), match[4]))
        elif line.startswith("summary:"):
            summary = line.removeprefix("summary:").strip()
        elif line.startswith("uses:"):
            uses = line.removeprefix("uses:").replace(",", " ").split()
        else:
            about.append(line)
    return Query(name, " ".join(about), tuple(parameters), tuple(uses), "\n".join(lines[start:]).strip(), summary)
