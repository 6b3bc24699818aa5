"""`@command` and `@study`, which make a typed method the one declaration of a command.

The checks of arguments follow from the method's annotations, and the command line from its signature and docstring
(`cli/derive.py`). Before the method runs, `where` is resolved to text ids, and the encoder of a `--metric @FOLDER`
scores the texts that lack its layer. A study also gets `by`, and its place in `report`. Its layout, figures and methods
text are declared on its result class (`reports/result.py`).
"""

import functools
import inspect
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeAlias, TypeVar, cast

from corpusdb.arguments import Flag, flag_name, flag_of, hints_of, plain_type, validated, with_keywords
from corpusdb.errors import CorpusDBError
from corpusdb.reports.result import Plot, Result
from corpusdb.services.workspace import Workspace
from corpusdb.settings import OPTIONS, Settings, new_call

if TYPE_CHECKING:
    from corpusdb.services.studies.groups import Grouped
    from corpusdb.services.studies.overview import Survey
else:
    Grouped = object

Method = TypeVar("Method", bound=Callable[..., Any])
Arguments = dict[str, Any]
# Given what a corpus holds and the report's options, the arguments of each run of a study that the report shows.
Runs = Callable[["Survey", Arguments], list[Arguments]]

Field = Annotated[str | None, Flag(metavar="FIELD")]  # of the texts

# A table is None only if its study could not run. As in typeshed, `X | MaybeNone` spares a user's script the check for
# None, and a type checker still knows X's attributes.
MaybeNone: TypeAlias = Any


class Section(Enum):
    """The parts of `--help`. Within each, commands stand in the order of their methods."""

    EVERYDAY = "Everyday commands"
    FURTHER = "Further studies"
    DATA = "Annotation, export and SQL"
    UPKEEP = "Corpora and the database"


class Base:
    """What the methods of every area can use."""

    path: Path
    _workspace: Workspace


class GroupedResult(
    Result, Grouped, layout="groups.grouped", figures=[Plot("groups", "groups.groups", "The mean of each group.")]
):
    """A study for each value of a field, with tests between those groups."""


@dataclass(frozen=True)
class Declaration:
    """`options` names the shared options that the method takes as `**options`."""

    method: Callable[..., Any]
    section: Section | None
    options: Sequence[str]
    is_study: bool = False
    in_report: Runs | None = None

    @property
    def name(self) -> str:
        return self.method.__name__

    @property
    def hints(self) -> dict[str, Any]:
        """The type of each parameter, with its `Flag`. A shared option has its own, even if the method names it."""
        own = {name: OPTIONS.get(name, hint) for name, hint in hints_of(self.method).items()}
        return own | {name: hint for name, hint in OPTIONS.items() if name in self.options}

    @property
    def flags(self) -> dict[str, tuple[str, Any]]:
        """For each flag, its keyword and type."""
        return {flag_name(name, hint): (name, hint) for name, hint in self.hints.items()}

    @property
    def signature(self) -> inspect.Signature:
        """The signature that `help` shows: with the shared options spelt out, and with plain types."""
        signature, hints = inspect.signature(self.method), hints_of(self.method)
        own = [
            each.replace(annotation=plain_type(hints.get(name, each.empty)))
            for name, each in signature.parameters.items()
            if each.kind != each.VAR_KEYWORD
        ]
        keyword = inspect.Parameter.KEYWORD_ONLY
        shared = [
            inspect.Parameter(name, keyword, default=getattr(Settings, name), annotation=plain_type(hint))
            for name, hint in OPTIONS.items()
            if name in self.options
        ]
        return signature.replace(parameters=[*own, *shared])

    def takes(self, name: str) -> bool:
        return name in self.hints

    def run(self, db: Base, arguments: Arguments, call: str) -> Any:
        """Run the method on checked arguments. All runs with one `call` share the stored results of its scorers."""
        arguments = arguments | {"call": call} if self.options else dict(arguments)
        if (condition := arguments.get("where")) is not None:
            from corpusdb.services.study import resolve

            arguments["where"] = resolve(db._workspace, arguments["corpus"], condition)
        if "@" in str(arguments.get("metrics")):
            self._run_encoders(db, arguments)
        if self.is_study and (field := arguments.pop("by", None)) is not None:
            return self._run_by(db, arguments, field)
        return self.method(db, **arguments)

    def _run_encoders(self, db: Base, arguments: Arguments) -> None:
        from corpusdb.services.corpus.encoding import add_missing_scores

        corpora = [arguments[key] for key in ("corpus", "against") if arguments.get(key)]
        chosen = Settings(metrics=arguments["metrics"], where=arguments.get("where"))
        add_missing_scores(db._workspace, corpora, chosen, arguments.get("text"), bool(arguments.get("dry_run")))

    def _run_by(self, db: Base, arguments: Arguments, field: str) -> GroupedResult:
        from corpusdb.services.studies import groups

        split = groups.split(db._workspace, arguments["corpus"], arguments.get("where"), field)
        whole = self.method(db, **arguments)  # this scores every text, so the groups find their scores stored
        if start := getattr(whole._finding, "start", None):  # groups with different starts could not be compared
            arguments = arguments | {"start": start}
        findings = groups.study_each(
            db._workspace, split, lambda where: self.method(db, **arguments | {"where": where})._finding
        )
        joined = groups.clustering(db._workspace, split, arguments.get("cluster"))
        return GroupedResult(
            groups.side_by_side(split, whole._finding, findings, self.name, whole._measure, whole._bounds, joined)
        )


def command(section: Section | None, *options: str) -> Callable[[Method], Method]:
    """Declare a method of `Database`, and its command in a `section` of `--help`. With None it has no command.

    `options` are the fields of `Settings` that the method takes as `**options`.
    """
    return lambda method: _declared(Declaration(method, section, options), method)


def study(section: Section, *options: str, in_report: Runs | None = None) -> Callable[[Method], Method]:
    """Like `command`, for a study that `report` may show.

    If the method has the argument `by`, the runner serves it by calling the method once for each group. Its finding
    then needs the fields `signature`, `texts`, `left_out` and `text_values`, and its result class a `measure`.
    With `text_ids` the tests allow for clusters, and with `text_chance` for a chance that differs between texts.
    """
    return lambda method: _declared(Declaration(method, section, options, True, in_report), method)


def once(_survey: "Survey", options: Arguments) -> list[Arguments]:
    """For `in_report`: every report has the study, with those of its options that the study takes."""
    return [options]


def all_but(*names: str) -> list[str]:
    """The shared options, without these and `effort`, which only the commands that order a text take."""
    return [name for name in OPTIONS if name not in (*names, "effort")]


def declarations(database: type[Base]) -> Iterator[Declaration]:
    """Those of a class's methods, in the order of its bases and then of their source."""
    for base in database.__mro__:
        yield from (member.declaration for member in vars(base).values() if hasattr(member, "declaration"))


def _declared(declaration: Declaration, method: Method) -> Method:
    @functools.wraps(method)
    def run(db: Base, *args: Any, **keywords: Any) -> Any:
        if db._workspace.monitor.is_command_line:
            return declaration.run(db, dict(zip(declaration.hints, args, strict=False)) | keywords, new_call())
        _, *given = validated(run, (db, *args), keywords, OPTIONS if declaration.options else ()).items()
        try:
            return declaration.run(db, dict(given), new_call())
        except CorpusDBError as error:
            others = {flag: each for other in declarations(type(db)) for flag, each in other.flags.items()}
            error.reword(lambda message: with_keywords(message, others | declaration.flags))
            raise

    public: Any = run
    public.declaration, public.__signature__ = declaration, declaration.signature
    if declaration.options:
        lines = [f"    {name}: {flag_of(OPTIONS[name]).help}" for name in OPTIONS if name in declaration.options]
        public.__doc__ = "\n".join([inspect.getdoc(method) or "", "", "Options:", *lines])
    return cast(Method, public)
