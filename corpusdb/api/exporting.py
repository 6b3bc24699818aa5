"""Getting a corpus out, and handing texts to people."""

from __future__ import annotations

from dataclasses import replace

from corpusdb.api.base import Base, Names
from corpusdb.arguments import checked
from corpusdb.errors import UsageError
from corpusdb.files import StrPath
from corpusdb.model import FIXED
from corpusdb.reports.result import Result
from corpusdb.settings import Settings, as_list
from corpusdb.words import listing


class Exporting(Base):
    @checked()
    def export(
        self,
        corpus: str,
        output: StrPath | None = None,
        *,
        to: str | None = None,
        table: str | None = None,
        where: str | None = None,
        blank: bool = False,
        orderer: Names = None,
        per_orderer: int | None = None,
        instructions: StrPath | None = None,
        start: str | None = None,
        seed: int | None = None,
    ) -> Result:
        """Write a corpus out, or hand its texts to people as shuffled sheets or pages.

        Args:
            corpus: The corpus's name.
            output: A file, or a folder for one file per table or person. Without it, see `result.content`.
            to: jsonl, csv, tsv or xlsx; with `blank`, csv, tsv, xlsx or html. By default as `output` ends.
            table: Only this table: units, orderings, relations, scores or ratings.
            where: Only the texts for which this SQL condition holds.
            blank: Write texts for people to order. The arguments below go with it.
            orderer: The person's name, or a list of names.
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
            return Result(hand_out(self._workspace, corpus, options, settings))

        if stray := _given(orderer=orderer or None, per_orderer=per_orderer, instructions=instructions):
            raise UsageError(f"Without --blank there is no use for {stray}. Add --blank to hand texts to people.")
        found = export(self._workspace, corpus, to, output, table, settings)
        if idle := _given(start=start, seed=seed):
            found = replace(found, notes=[*found.notes, f"Without effect, except with --blank: {idle}."])
        return Result(found)


def _given(**options: object) -> str:
    return listing(f"--{name.replace('_', '-')}" for name, value in options.items() if value is not None)
