"""`@study`: what happens around every study's own function."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from typing import Any, Concatenate

from threadpoolctl import ThreadpoolController

from corpusdb.arguments import alternatives
from corpusdb.command.command_line import command_line
from corpusdb.command.declaration import Arguments, Declaration, P, R, Section
from corpusdb.command.workspace import Workspace
from corpusdb.services.studies.shared.encoding import add_missing_scores
from corpusdb.services.studies.shared.groups import by_field
from corpusdb.settings import Settings


def _one_blas_thread() -> AbstractContextManager[object]:
    """A study's matrices are too small to share among threads, and BLAS's idle ones spin on the cores that it needs."""
    blas = ThreadpoolController().select(threading_layer="pthreads")  # an OpenMP pool may be PyTorch's too
    if all(library["num_threads"] == 1 for library in blas.info()):
        return nullcontext()  # perhaps by a study on another thread, which must then be the one to restore it
    return blas.limit(limits=1)


class StudyDeclaration(Declaration):
    """The result gets its `command`, and `full` if that was asked for.

    The encoder of a `--metric @FOLDER` first scores the texts that lack its layer.

    If the function can return `Grouped`, its argument `by` is served here, by calling it for each group. Its result
    then needs the fields `signature`, `texts`, `left_out` and `text_values`, and a `TextMeasure` as `_measure`. With
    `text_ids` the tests allow for clusters, and with `text_chance` for a chance that differs between texts.
    """

    def work(self, workspace: Workspace, arguments: Arguments) -> Any:
        if "@" in str(arguments.get("metrics")):
            corpora = [arguments[key] for key in ("corpus", "against") if arguments.get(key)]
            chosen = Settings(metrics=arguments["metrics"], where=arguments.get("where"))
            add_missing_scores(workspace, corpora, chosen, arguments.get("text"), bool(arguments.get("dry_run")))
        can_group = by_field.Grouped in alternatives(self.function.__annotations__["return"])
        if can_group and (field := arguments.pop("by", None)) is not None:
            return self._signed(self._by(workspace, arguments, field), arguments | {"by": field})
        return self._once(workspace, arguments)

    def _once(self, workspace: Workspace, arguments: Arguments) -> Any:
        with _one_blas_thread():
            result = self.function(workspace, **{name: value for name, value in arguments.items() if name != "full"})
        return self._signed(result, arguments)

    def _signed(self, result: Any, arguments: Arguments) -> Any:
        return replace(result, command=command_line(self, arguments), full=arguments.get("full", False))

    def _by(self, workspace: Workspace, arguments: Arguments, field: str) -> by_field.Grouped:
        split = by_field.split(workspace, arguments["corpus"], arguments.get("where"), field)
        whole = self._once(workspace, arguments)  # this scores every text, so the groups find their scores stored
        if start := getattr(whole, "start", None):  # groups with different starts could not be compared
            arguments = arguments | {"start": start}
        own = by_field.study_each(workspace, split, lambda where: self._once(workspace, arguments | {"where": where}))
        joined = by_field.clustering(workspace, split, arguments.get("cluster"))
        return by_field.side_by_side(split, whole, own, self.name, joined)


def study(
    section: Section | None,
) -> Callable[[Callable[Concatenate[Workspace, P], R]], Callable[Concatenate[Any, P], R]]:
    """Like `command`, for a study."""
    return lambda function: StudyDeclaration(function, section).method()
