"""What `annotate` and `add_feature` say when they are done."""

from typing import TYPE_CHECKING

from corpusdb.reports.document import Document, summary
from corpusdb.words import count

if TYPE_CHECKING:
    from corpusdb.services.corpus.add_feature import FeatureAdded
    from corpusdb.services.corpus.annotate import Annotated


def annotated(found: "Annotated") -> Document:
    keys = ("corpus", "annotator", "model", "layer", "texts", "sentences", "replaced", "already", "too_long")
    document = summary(found, *keys)
    _say_left_out(document, found.left_out)
    if not found.texts and not found.warnings:
        what = f"{found.layer} from {found.model}"
        return document.close(found, f"Nothing to do: {count(found.already, 'text')} already had {what}.")

    if found.already:
        document.say(f"Texts that were done already: {found.already:,}.", "note")
    if found.replaced:
        document.say(f"Texts in which this takes the place of the earlier {found.layer}: {found.replaced:,}.", "note")
    if found.too_long is not None:
        document.say(f"Sentences too long for the model, and cut short: {found.too_long:,}.", "note")
    verb = "Would store" if found.dry_run else "Stored"
    size = f"{count(found.texts, 'text')} ({count(found.sentences, 'sentence')})"
    return document.close(found, f"{verb} {found.layer} for {size} of {found.corpus}, model-labelled by {found.model}.")


def feature_added(found: "FeatureAdded") -> Document:
    document = summary(found, "corpus", "feature", "scope", "texts", "pairs", "replaced")
    _say_left_out(document, found.left_out)
    if found.replaced:
        document.say(f"This takes the place of the earlier {found.feature} of {count(found.replaced, 'text')}.", "note")
    verb = "Would store" if found.dry_run else "Stored"
    size = f"{count(found.pairs, 'pair')} in {count(found.texts, 'text')}"
    return document.close(
        found,
        f"{verb} {found.feature}, of scope {found.scope}, for {size} of {found.corpus}. Lower is better: if high "
        f"values are good, the metric is -{found.feature}.",
    )


def _say_left_out(document: Document, left_out: dict[str, int]) -> None:
    document.keep("left_out", ({"cause": cause, "count": texts} for cause, texts in left_out.items()))
    document.columns["left_out"] = ["cause", "count"]
    for cause, texts in left_out.items():
        document.say(f"Left out {count(texts, 'text')}: {cause}.", "note")
