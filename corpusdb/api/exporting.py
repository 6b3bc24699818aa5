"""Getting a corpus out, and handing texts to people."""

from dataclasses import replace
from functools import partial
from typing import Annotated

from corpusdb.arguments import Flag
from corpusdb.command.declaration import Section, command
from corpusdb.command.workspace import Workspace
from corpusdb.errors import UsageError
from corpusdb.files import StrPath
from corpusdb.formats import EXPORTS
from corpusdb.judgements import KINDS
from corpusdb.model import FIXED
from corpusdb.services.collecting.collect import Collected, Serving
from corpusdb.services.collecting.collect import collect as _collect_service
from corpusdb.services.collecting.collection import Rules
from corpusdb.services.collecting.design import choose_task, text_or_file
from corpusdb.services.corpus.export import Exported
from corpusdb.services.corpus.export import export as _export_service
from corpusdb.services.corpus.hand_out import HandOut, hand_out
from corpusdb.settings import Names, Settings, as_list
from corpusdb.words import listing

_TABLES = ("units", "orderings", "relations", "scores", *(kind.name for kind in KINDS))

TaskName = Annotated[str | None, Flag(choices=("order", "rate", "prefer"))]
Conditions = Annotated[Names, Flag(metavar="ORDERER")]
Wording = Annotated[StrPath | None, Flag(metavar="TEXT|FILE")]


@command(Section.DATA)
def export(
    workspace: Workspace,
    corpus: str,
    output: Annotated[StrPath | None, Flag("--output", "PATH")] = None,
    *,
    to: Annotated[str | None, Flag(choices=(*EXPORTS, "html"))] = None,
    table: Annotated[str | None, Flag(choices=_TABLES)] = None,
    where: str | None = None,
    blank: bool = False,
    orderer: Names = None,
    per_orderer: Annotated[int | None, Flag(metavar="K")] = None,
    task: TaskName = None,
    condition: Conditions = None,
    scale: str | None = None,
    points: int | None = None,
    instructions: Wording = None,
    start: str | None = None,
    seed: int | None = None,
) -> Exported:
    """Write a corpus out, or hand its texts to people.

    Args:
        output: A file, or a folder for one file per table or person. By default, standard output. In Python
            that is `result.content`.
        to: jsonl, csv, tsv or xlsx; with `blank`, csv, tsv, xlsx or html. By default as `output` ends,
            and else jsonl, or csv with `blank`.
        table: Only this table, such as "orderings".
        where: Only the texts for which this SQL condition holds.
        blank: Write texts for people to order or judge: sheets, or pages for a browser. The options below go
            with it.
        orderer: A person who gets the texts.
        per_orderer: Give each person this many texts, where the stored orderings leave gaps.
        task: What people do with each text: "order" it, which is the default, "rate" one ordering of it, or say
            which of two they "prefer".
        condition: An orderer whose orderings are judged: a person, a system, "original", or "RB" for random ones.
        scale: The name under which the judgements are stored, such as "coherence".
        points: A rating goes from 1 to this; 7 by default.
        instructions: What a page asks of the person: the text itself, or a file that holds it.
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
        options = HandOut(orderers=as_list(orderer), task=asked, to=to, output=output, per_orderer=per_orderer)
        return hand_out(workspace, corpus, options, settings)

    judging = {"task": task, "condition": condition or None, "scale": scale, "points": points}
    if stray := _given(orderer=orderer or None, per_orderer=per_orderer, **judging, instructions=instructions):
        raise UsageError(f"Without --blank there is no use for {stray}. Add --blank to hand texts to people.")
    exported = _export_service(workspace, corpus, to, output, table, settings)
    if idle := _given(start=start, seed=seed):
        exported = replace(exported, notes=[*exported.notes, f"Without effect, except with --blank: {idle}."])
    return exported


@command(Section.DATA)
def collect(
    workspace: Workspace,
    corpus: str,
    output: Annotated[StrPath, Flag("--output", "FOLDER")],
    *,
    task: TaskName = None,
    condition: Conditions = None,
    scale: str | None = None,
    points: int | None = None,
    per_orderer: Annotated[int | None, Flag(metavar="K")] = None,
    participants: int | None = None,
    consent: Wording = None,
    instructions: Wording = None,
    code: Annotated[str | None, Flag(metavar="CODE")] = None,
    attention_checks: int = 0,
    abandon_after: Annotated[float, Flag(metavar="MINUTES")] = 30,
    stop_after: Annotated[float | None, Flag(metavar="MINUTES")] = None,
    host: Annotated[str, Flag(metavar="ADDRESS")] = "127.0.0.1",
    port: int = 8000,
    where: str | None = None,
    start: str = FIXED,
    seed: int = 0,
) -> Collected:
    """Let people order or judge texts at one link.

    It prints the link, and serves it until Ctrl-C. The same command goes on where it stopped. It needs the extra
    "collect".

    Args:
        output: The folder for the answers, which ingest takes as it is.
        task: What people do with each text: "order" it, which is the default, "rate" one ordering of it, or say
            which of two they "prefer".
        condition: An orderer whose orderings are judged: a person, a system, "original", or "RB" for random ones.
        scale: The name under which the judgements are stored, such as "coherence".
        points: A rating goes from 1 to this; 7 by default.
        per_orderer: Give each person this many of the texts that most need people. By default they get all.
        participants: Turn newcomers away while this many people have finished or are at work.
        consent: What a person must agree to first: the text itself, or a file that holds it.
        instructions: What the page asks of the person: the text itself, or a file that holds it.
        code: The completion code. By default one is drawn, and kept in the folder.
        attention_checks: Mix in this many texts that say how they must be answered.
        abandon_after: Give a person's open texts to others after this long without a word from them; 30 by default.
        stop_after: Stop by itself after this long.
        host: The address to listen on. The default, 127.0.0.1, can be reached from this machine only.
        port: The port to listen on; 8000 by default, and 0 for any that is free.
        where: Only the texts for which this SQL condition holds.
        start: "fixed" pins each text's first unit, in RB too. "free" pins none.
        seed: The seed of the shuffles and of the assignment.

    Example:
        >>> db.collect("demo", "answers/", task="rate", condition=["original", "RB"], consent="consent.txt")
    """

    asked = choose_task(task, as_list(condition), scale, points, instructions)
    rules = Rules(per_orderer, participants, attention_checks, abandon_after, code)
    serving = Serving(output, text_or_file(consent), host, port, stop_after)
    settings = Settings(start=start, seed=seed, where=where)
    announce = partial(print, flush=True)
    return _collect_service(workspace, corpus, asked, rules, serving, settings, announce)


def _given(**options: object) -> str:
    return listing(f"--{name.replace('_', '-')}" for name, value in options.items() if value is not None)
