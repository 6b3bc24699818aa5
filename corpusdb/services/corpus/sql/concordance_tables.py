"""The rows of the query `concordance`, as passages to read."""

from corpusdb.command.result import layout
from corpusdb.model import ORIGINAL, Mention
from corpusdb.render.document import Document, Record
from corpusdb.render.marking import marks
from corpusdb.services.corpus.sql.command import Concordance, Rows
from corpusdb.words import count, listing

_MOST_ENTITIES = 3  # of a CF list that are printed after its sentence


@layout(Concordance)
def concordance(finding: Rows) -> Document:
    document = Document("", finding.signature, [], {"rows": finding.rows}, {"rows": finding.columns})
    for row in finding.rows:
        document.head(_heading(row))
        lines = [_line(row["unit"], _marked(row["sentence"], row["matches"]), row["cf_labels"])]
        if row["previous_unit"] is not None:
            lines.insert(0, _line(row["previous_unit"], row["previous_sentence"], row["previous_cf_labels"]))
        for line in lines:
            document.say(line, "passage")
    if not finding.complete:
        document.say(f"Cut after {len(finding.rows):,} units. A file or a pipe gets them all.", "note")
        return document.close(finding)
    texts = count(len({row["text"] for row in finding.rows}), "text")
    return document.close(
        finding, f"Found {count(len(finding.rows), 'unit')} in {texts}." if finding.rows else "Found no unit."
    )


def _heading(row: Record) -> str:
    whose = (
        "" if row["orderer"] == ORIGINAL else f", by {row['orderer']}" + (f" (run {row['run']})" if row["run"] else "")
    )
    step = row["transition"] or "first unit"
    cb = "" if row["cb"] is None else f", CB {row['cb_label']}"
    matches = listing((f"«{words}»" for words in dict.fromkeys(row["matches"])), 4)
    place = row["unit"] if row["unit"].startswith(f"{row['text']}-") else f"{row['text']} {row['unit']}"
    return f"{place}{whose}: {step}{cb}" + (f"; {matches}" if matches else "")


def _line(unit: str, sentence: str | None, cf: list[str]) -> str:
    entities = (
        cf if len(cf) <= _MOST_ENTITIES or not sentence else [*cf[:_MOST_ENTITIES], f"+{len(cf) - _MOST_ENTITIES}"]
    )
    return f"{unit}: {sentence + ' ' if sentence else ''}[{', '.join(entities)}]"


def _marked(sentence: str | None, matches: list[str]) -> str | None:
    """The sentence with «» around each match, unless its words also stand somewhere else there."""
    if sentence is None:
        return None
    sure = [Mention(words, form=words) for words in matches]
    signs = [sign for mark in marks(sentence, sure) for sign in ((mark.start, "«"), (mark.end, "»"))]
    for at, sign in sorted(signs, key=lambda item: (-item[0], item[1])):
        sentence = sentence[:at] + sign + sentence[at:]
    return sentence
