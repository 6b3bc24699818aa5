"""Getting a corpus out, and handing texts to people."""

from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

from corpusdb.api.runner import Base, Section, command
from corpusdb.arguments import Flag
from corpusdb.errors import UsageError
from corpusdb.files import StrPath
from corpusdb.formats import EXPORTS
from corpusdb.model import FIXED
from corpusdb.reports.result import Result
from corpusdb.settings import Names, Settings, as_list
from corpusdb.words import listing

if TYPE_CHECKING:
    from corpusdb.services.corpus.export import Exported
else:
    Exported = object


_TABLES = ("units", "orderings", "relations", "scores", "ratings", "preferences", "attention_checks")


class ExportResult(Result, Exported, layout="summaries.exported"):
    """The files that were written, or else their `content`."""


class Exporting(Base):
    @command(Section.DATA)
    def export(
        self,
        corpus: str,
        output: Annotated[StrPath | None, Flag("--output", "PATH")] = None,
        *,
        to: Annotated[str | None, Flag(choices=(*EXPORTS, "html"))] = None,
        table: Annotated[str | None, Flag(choices=_TABLES)] = None,
        where: str | None = None,
        blank: bool = False,
        orderer: Names = None,
        per_orderer: Annotated[int | None, Flag(metavar="K")] = None,
        instructions: Annotated[StrPath | None, Flag(metavar="TEXT|FILE")] = None,
        start: str | None = None,
        seed: int | None = None,
    ) -> ExportResult:
        """Write a corpus out, or hand its texts to people.

        Args:
            output: A file, or a folder for one file per table or person. By default, standard output. In Python
                that is `result.content`.
            to: jsonl, csv, tsv or xlsx; with `blank`, csv, tsv, xlsx or html. By default as `output` ends,
                and else jsonl, or csv with `blank`.
            table: Only this table, such as "orderings".
            where: Only the texts for which this SQL condition holds.
            blank: Write shuffled texts for people to order: sheets, or pages for a browser. The options below go
                with it.
            orderer: A person who gets the texts.
            per_orderer: Give each person this many texts, where the stored orderings leave gaps.
            instructions: What a page asks of the person: the text itself, or a file that holds it.
            start: "fixed", the default, pins each text's first unit. "free" pins none.
            seed: The seed of the shuffles and of the assignment; 0 by default.

        Example:
            >>> db.export("demo", "demo.jsonl")
            >>> db.export("demo", "pages/", to="html", blank=True, orderer=["P1", "P2"], per_orderer=10).assignments
        """
        from corpusdb.services.corpus.export import export
        from corpusdb.services.corpus.hand_out import HandOut, hand_out

        settings = Settings(start=FIXED if start is None else start, seed=0 if seed is None else seed, where=where)
        if blank:
            if table is not None:
                raise UsageError("--blank and --table exclude each other. Give one.")
            options = HandOut(
                orderers=as_list(orderer), to=to, output=output, per_orderer=per_orderer, instructions=instructions
            )
            return ExportResult(hand_out(self._workspace, corpus, options, settings))

        if stray := _given(orderer=orderer or None, per_orderer=per_orderer, instructions=instructions):
            raise UsageError(f"Without --blank there is no use for {stray}. Add --blank to hand texts to people.")
        exported = export(self._workspace, corpus, to, output, table, settings)
        if idle := _given(start=start, seed=seed):
            exported = replace(exported, notes=[*exported.notes, f"Without effect, except with --blank: {idle}."])
        return ExportResult(exported)


def _given(**options: object) -> str:
    return listing(f"--{name.replace('_', '-')}" for name, value in options.items() if value is not None)
