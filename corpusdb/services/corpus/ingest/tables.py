"""What `ingest` says when it is done."""

from corpusdb.command.result import layout
from corpusdb.errors import InputError
from corpusdb.judgements import KINDS
from corpusdb.render.document import Column, Document, label
from corpusdb.render.phrases import whole
from corpusdb.services.corpus.history import in_words
from corpusdb.services.corpus.ingest.result import STATES, Ingested
from corpusdb.words import count, listing

_MOST = 20  # names in one sentence; the JSON and CSV have all
_NOT_FILES = {"records": "records", "query": "the rows of a query"}


@layout(Ingested)
def _document(found: Ingested) -> Document:
    document = Document(f"{'Would ingest' if found.dry_run else 'Ingested'} into {found.corpus}")
    document.say(_what_was_read(found))
    rows = [{"what": "texts", **found.texts}, {"what": "orderings", **found.orderings}]
    further = {"tables of pair scores": found.pair_scores} | {f"{k.noun}s": getattr(found, k.name) for k in KINDS}
    for what, states in further.items():
        if any(states.values()):
            rows.append({"what": what, **states})
    document.table("summary", "", rows, label("", "what"), *(Column(key.capitalize(), key, whole) for key in STATES))
    causes = document.keep("left_out", ({"cause": cause, "count": n} for cause, n in found.left_out.items()))
    if causes:
        document.show("left_out", "", causes, label("Left out", "cause"), Column("Count", "count", whole))
    _say_orderers(document, found)
    _say_changes(document, found)
    document.keep("skipped", found.skipped)
    for bad in found.skipped:
        document.say(f"Skipped {bad.record}: {InputError(bad.cause, bad.file, bad.line)}", "note")
    for note in _notes(found):
        document.say(note, "note")
    return document.close(found)


def _what_was_read(found: Ingested) -> str:
    inputs = (_NOT_FILES.get(name) or f"{count(n, 'file')} ({name})" for name, n in found.files.items())
    sentence = f"Read {listing(inputs)}."
    if found.centering:
        parameters = ", ".join(f"{name} {value}" for name, value in found.centering.items())
        sentence += f" Centering parameters: {parameters}."
    return sentence


def _say_orderers(document: Document, found: Ingested) -> None:
    document.keep("orderers", found.orderers)
    groups: dict[tuple[bool, str], list[str]] = {}
    for orderer in found.orderers:
        kind = f"{orderer.kind}, anonymous" if orderer.anonymous else orderer.kind
        groups.setdefault((orderer.new, kind), []).append(orderer.orderer)
    for (new, kind), names in groups.items():
        noun = "orderer" if len(names) == 1 else "orderers"
        if new:
            document.say(f"New {noun}: {listing(names, _MOST)} ({kind}).")
        else:
            document.say(f"Changed {noun}: {listing(names, _MOST)} (now {kind}).")


def _say_changes(document: Document, found: Ingested) -> None:
    document.keep("changed_texts", found.changed_texts)
    if found.meta_fields:
        document.say(f"Kept as metadata: {listing(found.meta_fields, _MOST)}.")
    by_change: dict[str, list[str]] = {}
    for changed in found.changed_texts:
        by_change.setdefault(changed.change, []).append(changed.text)
    changes = [f"{listing(texts, _MOST)} ({change})" for change, texts in by_change.items()]
    if len(changes) > _MOST:
        changes[_MOST:] = ["and others, which --format csv --table changed_texts lists"]
    if changes:
        document.say(f"Changed texts: {'; '.join(changes)}.")
    if found.gone:
        document.say(f"{'Would go' if found.dry_run else 'Gone'} from the corpus: {in_words(found.gone)}.")


def _notes(found: Ingested) -> list[str]:
    notes = []
    if found.passed_over:
        notes.append(f"Passed over, as not data: {listing(found.passed_over, _MOST)}.")
    if found.failures:
        causes = ", ".join(f"{cause.replace('_', ' ')} {n:,}" for cause, n in found.failure_causes.items())
        notes.append(f"Systems' answers stored as failures: {found.failures:,} ({causes}).")
    if found.partial:
        notes.append(f"Orderings that omit or tie units, stored as partial: {found.partial:,}.")
    if found.extracted:
        notes.append(f"Orderings that were found inside a longer answer: {found.extracted:,}.")
    if found.reworded:
        notes.append(f"Reworded sentences, each matched to the unit that it is clearly nearest to: {found.reworded:,}.")
    if found.missing_pairs:
        notes.append(f"Missing pairs, which score 0: {found.missing_pairs:,}.")
    for feature, texts in found.dropped_pair_scores.items():
        notes.append(f"The pair scores of {feature} are dropped where the units change: {listing(texts, _MOST)}.")
    if found.outdated_scores:
        notes.append(f"Stored scores that depended on what changed, and are dropped: {found.outdated_scores:,}.")
    return notes
