"""A language model's measures of whole texts, as an export brings them back."""

from corpusdb.coherence.measures import OF_MODEL
from corpusdb.errors import InputError
from corpusdb.services.corpus.ingest.merging.texts import BOTH_WAYS, TextMerge
from corpusdb.words import quoted


def merge_measures(texts: TextMerge) -> None:
    """Measures hold only for the wording that the model read, whether they are stored or come with the input."""
    intake, stored, changes = texts.intake, texts.stored.measures, texts.changes
    given, outdated = {}, set()
    for found in intake.measures:
        if texts.was_refused(found.file, found.text, "sets of measures"):
            continue
        with intake.record("set of measures", found.file, found.line):
            text = texts.get(found.text, "these measures")
            new, old = found.measures._replace(text=text.id), stored.get(text.id)
            if new.values.keys() != set(OF_MODEL):
                raise InputError("`text_measures` lacks a measure, or has an unknown one. Remove it.")
            if new.wording != text.wording:
                outdated.add(text.id)
            elif old in (None, new) or texts.update:
                given[text.id] = new
            else:
                raise InputError(f"the measures of the text {quoted(text.id)} differ from the stored ones. {BOTH_WAYS}")
    changes.measures += [new for name, new in given.items() if new != stored.get(name)]
    for name in sorted(stored.keys() - given.keys()):
        is_reworded = name in texts.present and texts.present[name].wording != stored[name].wording
        if is_reworded:
            outdated.add(name)
        if is_reworded or texts.replace or name not in texts.present:
            changes.removed_measures.append(name)
    if outdated:
        intake.remarks["Reworded texts, whose measures are dropped until `annotate fluency` runs: {n}."] += len(
            outdated
        )
