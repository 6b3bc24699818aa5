"""A system's ordering of one text beside the reference, run by run."""

import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import zip_longest

from corpusdb.model import FAILURE_CAUSES, sentence_starts
from corpusdb.render.document import Document, Table
from corpusdb.render.phrases import name_references, unit
from corpusdb.services.studies.shared.units_table import LONG
from corpusdb.services.studies.show.beside import Beside
from corpusdb.services.studies.show.explain import Explained
from corpusdb.words import count

_RAW = 600  # characters at the end of a raw answer that are printed without --full
_RUNS = 5  # that are printed without --full


def side_by_side(document: Document, finding: Explained) -> None:
    """Add nothing unless the ordering is a system's."""
    if not finding.beside:
        return
    document.keep("beside", finding.beside)
    wordings = {step.unit: step.sentence for step in finding.units if step.sentence}
    for at, run in enumerate(finding.beside):
        with document.details(when=at >= _RUNS):
            if run.run is not None:
                document.head(f"Run {run.run}")
            if run.raw_answer:
                is_cut = len(run.raw_answer) > _RAW and not finding.full
                ending = f"The end of the raw answer: ...{run.raw_answer[-_RAW:]}"
                document.say(ending if is_cut else f"Raw answer: {run.raw_answer}")
            table = _table(run, str(finding.orderer), wordings)
            if len(finding.beside) == 1:  # the conclusion says it
                table = replace(table, caption="")
            brief = replace(table, align="ree") if len(finding.units) > LONG else None
            document.blocks.append(replace(table, brief=brief))


def in_short(finding: Explained) -> str:
    """How near a system's answers come to the references."""
    if len(finding.beside) == 1:
        return caption(finding.beside[0])
    runs = count(len(finding.beside), "run")
    failed = sum(run.failure_cause is not None for run in finding.beside)
    sentence = f"None of its {runs} has a τ."
    if finding.tau is not None:
        scored = sum(run.tau is not None for run in finding.beside)
        sentence = f"{finding.orderer} has a mean τ of {unit(finding.tau)}, over {scored:,} of {runs}."
    return sentence + (f" It failed in {count(failed, 'run')}." if failed else "")


def caption(run: Beside) -> str:
    if run.failure_cause:
        return f"The answer {FAILURE_CAUSES[run.failure_cause]}, so it is a failure and has no τ."
    if run.reference is None:
        return "The text has no reference, so there is no τ."
    if run.tau is None:
        return "There is no τ, which needs two units that both put in order."
    nearest = f"τ {unit(run.taus[run.reference])} with {name_references([run.reference])}"
    if len(run.taus) == 1:
        return f"The answer has {nearest}."
    return f"The answer has a mean τ of {unit(run.tau)} with {len(run.taus):,} references, and {nearest}, the nearest."


def _table(run: Beside, system: str, wordings: Mapping[str, str]) -> Table:
    columns = [
        with_cuts(_lines(run.ordering, wordings), run.sentence_sizes),
        with_cuts(_lines(run.reference_ordering, wordings), run.reference_sentence_sizes),
    ]
    cells = [[str(place), *pair] for place, pair in enumerate(zip_longest(*columns, fillvalue=""), 1)]
    return Table("beside", caption(run), ["Place", system, run.reference or "no reference"], "rww", cells)


def with_cuts(lines: Sequence[str], sizes: Sequence[int] | None) -> list[str]:
    """The units' lines, with a mark before each that begins a sentence."""
    starts = sentence_starts(sizes)
    return [f"{'¶' if at in starts else ' '} {line}" if sizes else line for at, line in enumerate(lines)]


def _lines(ordering: Sequence[str | list[str]], wordings: Mapping[str, str]) -> list[str]:
    """A line for each unit, so that places line up. A unit that is tied with the one before begins with =."""
    lines = []
    for group in ordering:
        for at, name in enumerate([group] if isinstance(group, str) else group):
            words = f"{name}: {wordings[name]}" if name in wordings else name
            lines.append(("= " if at else "") + (textwrap.shorten(words, 200) if len(words) > 200 else words))
    return lines
