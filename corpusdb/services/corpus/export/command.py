"""The command, and which of its options go together."""

from dataclasses import replace
from typing import Annotated

from corpusdb.arguments import Flag
from corpusdb.command.declaration import Section, command
from corpusdb.command.result import layout
from corpusdb.command.workspace import Workspace
from corpusdb.errors import UsageError
from corpusdb.files import StrPath
from corpusdb.formats import EXPORTS
from corpusdb.model import FIXED
from corpusdb.render.document import Document, summary
from corpusdb.services.collecting.design import Conditions, TaskName, Wording, choose_task
from corpusdb.services.corpus.export.hand_out import hand_out
from corpusdb.services.corpus.export.requests import write_prompts
from corpusdb.services.corpus.export.writing import TABLES, Exported, write_corpus
from corpusdb.settings import Names, Settings, as_list
from corpusdb.words import count, listing


@command(Section.DATA)
def export(
    workspace: Workspace,
    corpus: str,
    output: Annotated[StrPath | None, Flag("--output", "PATH")] = None,
    *,
    to: Annotated[str | None, Flag(choices=(*EXPORTS, "html", "batch"))] = None,
    table: Annotated[str | None, Flag(choices=TABLES)] = None,
    where: str | None = None,
    blank: bool = False,
    orderer: Names = None,
    per_orderer: Annotated[int | None, Flag(metavar="K")] = None,
    runs: Annotated[int | None, Flag(metavar="N")] = None,
    task: TaskName = None,
    condition: Conditions = None,
    scale: str | None = None,
    points: int | None = None,
    instructions: Wording = None,
    start: str | None = None,
    seed: int | None = None,
) -> Exported:
    """Write a corpus out, or hand its texts to people or to a language model.

    Args:
        output: A file, or a folder for one file per table or person. By default, standard output. In Python
            that is `result.content`.
        to: jsonl, csv, tsv or xlsx; with `blank`, csv, tsv, xlsx, html, or batch for a language model's
            prompts. By default as `output` ends, and else jsonl, or csv with `blank`.
        table: Only this table, such as "orderings".
        where: Only the texts for which this SQL condition holds.
        blank: Write texts for people to order or judge: sheets, or pages for a browser. The options below go
            with it.
        orderer: A person who gets the texts, or the model that a batch asks.
        per_orderer: Give each person this many texts, where the stored orderings leave gaps.
        runs: Ask a model this many times for each text, each time with another shuffle.
        task: What people do with each text: "order" it, which is the default, "rate" one ordering of it, or say
            which of two they "prefer".
        condition: An orderer whose orderings are judged: a person, a system, "original", or "RB" for random ones.
        scale: The name under which the judgements are stored, such as "coherence".
        points: A rating goes from 1 to this; 7 by default.
        instructions: What a page or a prompt asks: the text itself, or a file that holds it.
        start: "fixed", the default, pins each text's first unit. "free" pins none.
        seed: The seed of the shuffles and of the assignment; 0 by default.

    Example:
        >>> db.export("demo", "demo.jsonl")
        >>> db.export("demo", "pages/", to="html", blank=True, orderer=["P1", "P2"], per_orderer=10).assignments
    """
    settings = Settings(start=FIXED if start is None else start, seed=0 if seed is None else seed, where=where)
    if blank:
        if table is not None:
            raise UsageError("--blank and --table exclude each other. Give one.")
        asked = choose_task(task, as_list(condition), scale, points, instructions)
        if to == "batch" or (to is None and str(output).endswith(".jsonl")):
            if stray := _given(per_orderer=per_orderer, task=None if task == "order" else task):
                raise UsageError(f"--to batch asks a model to order every text, and has no use for {stray}.")
            return write_prompts(workspace, corpus, as_list(orderer), asked, settings, output, runs)
        if runs is not None:
            raise UsageError("--runs is for a language model. Give --to batch.")
        return hand_out(workspace, corpus, as_list(orderer), asked, settings, to, output, per_orderer)

    dealing = {"orderer": orderer or None, "per_orderer": per_orderer, "runs": runs}
    judging = {"task": task, "condition": condition or None, "scale": scale, "points": points}
    if stray := _given(**dealing, **judging, instructions=instructions):
        raise UsageError(f"Without --blank there is no use for {stray}. Add --blank to hand texts to people.")
    exported = write_corpus(workspace, corpus, to, output, table, settings)
    if idle := _given(start=start, seed=seed):
        exported = replace(exported, notes=[*exported.notes, f"Without effect, except with --blank: {idle}."])
    return exported


def _given(**options: object) -> str:
    return listing(f"--{name.replace('_', '-')}" for name, value in options.items() if value is not None)


@layout(Exported)
def _document(finding: Exported) -> Document:
    document = summary(finding, "corpus", "format", "texts", "orderings", "files")
    what = count(finding.texts, "text")
    if finding.orderings:
        what += f" and {count(finding.orderings, 'ordering')}"
    if finding.assignments:
        rows = ({"orderer": person, "text": text} for person, texts in finding.assignments.items() for text in texts)
        document.keep("assignments", rows)
    if len(finding.assignments) > 1:
        what += f" for {len(finding.assignments):,} people"
    where = f" to {listing(finding.files, 5)}" if finding.files else ""
    return document.close(finding, f"Exported {what} as {finding.format}{where}.")
