"""Running a model over a corpus, and storing what it gives as a model-labelled layer."""

import os
import time
from collections import Counter
from dataclasses import dataclass, field, replace
from itertools import filterfalse
from typing import Annotated, Any
from uuid import uuid4

from corpusdb.arguments import Flag
from corpusdb.coherence import layers
from corpusdb.coherence.measures import FLUENCY
from corpusdb.command.declaration import Section, command
from corpusdb.command.gate import Guard, Risk
from corpusdb.command.result import Receipt, layout
from corpusdb.command.workspace import Workspace
from corpusdb.errors import InputError, UsageError
from corpusdb.files import StrPath
from corpusdb.model import CORRECTED, Text, TextMeasures
from corpusdb.models.annotators import ANNOTATORS, loading
from corpusdb.models.annotators.contract import Annotation, Annotator
from corpusdb.render.document import Document, summary
from corpusdb.search import memory
from corpusdb.services.corpus.annotating import each_text, say_left_out
from corpusdb.store import changes, corpora, inventory
from corpusdb.store.corpora import Corpus
from corpusdb.store.inventory import Holding
from corpusdb.store.session import Session
from corpusdb.words import count, listing, quoted, suggestion

SAVE_SECONDS = 30  # the most work that a crash loses
SAVE_WORK = 200_000  # the most units, or pairs of them, that wait in memory

NO_SENTENCES = "a unit has no sentence"
NOT_A_MODELS = "annotated in the input, which only --yes replaces"
CHANGED = "changed while the model ran"


@dataclass(frozen=True)
class AnnotationAdded(Receipt):
    """`texts` and `sentences` count what this run did. It `replaced` some texts' layer, and others had it `already`.

    `too_long` counts the sentences that were cut to fit the model; a dry run cannot know it.
    """

    corpus: str
    annotator: str
    model: str
    layer: str
    texts: int
    sentences: int
    replaced: int
    already: int
    too_long: int | None
    left_out: dict[str, int]


@command(Section.DATA)
def annotate(
    workspace: Workspace,
    corpus: str,
    annotator: Annotated[str, Flag(metavar="entities|embeddings|lm|fluency")],
    *,
    model: Annotated[StrPath | None, Flag(metavar="NAME_OR_FOLDER")] = None,
    yes: bool = False,
    dry_run: bool = False,
) -> AnnotationAdded:
    """Run a model, and store its entities, its scores of pairs or its measures of texts.

    They are marked as model-labelled. Texts that already have this model's layer are passed over, so a call that
    was interrupted can be repeated. Install an extra with, for example, pip install '.[parse]'.

    Args:
        annotator: "entities" gives mentions, roles and CF lists, and needs the extra `parse`. "embeddings"
            gives the feature `cosine`, "lm" the feature `surprisal`, and "fluency" measures of each whole text, for
            `measure` and `fit --objective rating`; they need the extra `models`.
        model: A spaCy model's name for "entities", else a Hugging Face name; or a folder that holds the model.
            The default is a small English one, which `dry_run` names.
        yes: Replace people's annotation too.
        dry_run: Say what would change. The model is not loaded.

    Example:
        >>> db.annotate("stories", "embeddings", model="sentence-transformers/all-MiniLM-L6-v2")
        >>> db.compare("stories", metrics=["-cosine", "-word_overlap"])
    """
    if annotator not in ANNOTATORS:
        raise UsageError(f"There is no annotator {quoted(annotator)}. {suggestion(annotator, ANNOTATORS)}")
    kind = ANNOTATORS[annotator]
    name = kind.default_model if model is None else kind.full_name(os.path.expanduser(model))
    run = AnnotationJob(workspace, corpus, annotator, kind.gives, loading.producer_name(name), yes)
    planned = workspace.write(run.plan, yes=yes, dry_run=dry_run)
    if dry_run or not run.waiting:
        return planned
    loaded = kind(name, run.producer, memory.available())
    planned = run.with_other_versions(planned, loaded.version)
    run.compute(loaded)
    return run.receipt(planned)


@dataclass
class AnnotationJob:
    """One `annotate`. It writes in many short transactions, which `undo` takes back as one.

    `done` are the texts that have this producer's layer.
    """

    workspace: Workspace
    name: str
    annotator: str
    gives: str
    producer: str
    yes: bool = False
    id: str = field(default_factory=lambda: uuid4().hex)
    centering: dict[str, str] = field(default_factory=dict)
    waiting: list[Holding] = field(default_factory=list)
    done: list[Holding] = field(default_factory=list)
    stored: list[Holding] = field(default_factory=list)
    too_long: int = 0

    def _holdings(self, session: Session, corpus: Corpus) -> list[Holding]:
        if self.gives == layers.CF:
            return inventory.of_cf_lists(session, corpus)
        if self.gives == FLUENCY:
            return inventory.of_measures(session, corpus)
        return inventory.of_feature(session, corpus, self.gives)

    def plan(self, session: Session, guard: Guard) -> AnnotationAdded:
        """Choose the texts, and get consent before any time is spent on them."""
        corpus = corpora.get(session, self.name)
        holdings = self._holdings(session, corpus)
        readable = [holding for holding in holdings if holding.has_sentences]
        unordered = ", or the text has no order" if self.gives == FLUENCY else ""
        if not readable:
            raise InputError(
                f"No text of {quoted(self.name)} has a sentence for every unit{unordered and ' and an order'}, and a "
                "model reads sentences. Add them with `ingest --update`."
            )
        self.centering = corpus.centering
        self.waiting, self.done = list(filterfalse(self._is_done, readable)), list(filter(self._is_done, readable))
        left_out = Counter({NO_SENTENCES + unordered: len(holdings) - len(readable)})

        # Where only some texts came annotated, the rest are what a user wants done.
        given = [holding for holding in readable if _came_with_input(holding)]
        if self.yes or len(given) == len(readable):
            guard(self._risk(given))
        else:
            self.waiting = [holding for holding in self.waiting if not _came_with_input(holding)]
            left_out[NOT_A_MODELS] = len(given)
        return AnnotationAdded(
            corpus=self.name,
            annotator=self.annotator,
            model=self.producer,
            layer="CF lists" if self.gives == layers.CF else self.gives,
            already=len(self.done),
            too_long=None if self.waiting else 0,
            left_out=dict(+left_out),
            notes=self._notes(),
            **_sizes(self.waiting),
        )

    def _is_done(self, holding: Holding) -> bool:
        """Scores that record no version of their model may have been made otherwise, so they are made anew."""
        return holding.producer == self.producer and (self.gives == layers.CF or holding.version is not None)

    def with_other_versions(self, planned: AnnotationAdded, version: str | None) -> AnnotationAdded:
        """Values of two revisions or precisions must not stand side by side, so the earlier ones are made anew."""
        others = [holding for holding in self.done if holding.version != version]
        if not others:
            return planned
        self.waiting += others
        earlier = listing(sorted({holding.version or "one that was not recorded" for holding in others}))
        note = f"The model's version is {version}. {count(len(others), 'text')} had {earlier}, and were done again."
        self.workspace.monitor.tell(f"The model's version has changed, so {count(len(others), 'text')} start again.")
        return replace(planned, already=planned.already - len(others), notes=[*planned.notes, note])

    def _risk(self, given: list[Holding]) -> Risk:
        what = "people's annotation" if self.gives == layers.CF else f"the ingested scores for {self.gives}"
        names = [holding.name for holding in given]
        return Risk(f"This would replace {what} of {count(len(names), 'text')} ({listing(names, 3)}).", names)

    def _notes(self) -> list[str]:
        notes = []
        if others := sorted({holding.producer for holding in self.waiting if holding.producer} - {self.producer}):
            notes.append(f"A text holds only one model's layer, and some had that of {listing(others)}.")
        if self.gives == layers.CF and self.centering.get("realisation") == "indirect":
            notes.append("The corpus was ingested with --realisation indirect, but the model finds no bridging.")
        return notes

    def compute(self, model: Annotator) -> None:
        unsaved: list[tuple[Holding, Annotation]] = []
        unsaved_work, saved_at = 0, time.monotonic()
        total = sum(model.work(holding.units) for holding in self.waiting)
        try:
            with self.workspace.monitor.progress(f"Annotating {count(len(self.waiting), 'text')}", total) as advance:
                for holding, text in each_text(self.workspace, self.waiting):
                    unsaved.append((holding, model.annotate(text, self.centering, advance)))
                    unsaved_work += model.work(holding.units)
                    if time.monotonic() - saved_at >= SAVE_SECONDS or unsaved_work >= SAVE_WORK:
                        batch, unsaved = unsaved, []
                        self._save(batch)
                        unsaved_work, saved_at = 0, time.monotonic()
        finally:  # after Ctrl-C too
            if unsaved:
                self._save(unsaved)

    def _save(self, batch: list[tuple[Holding, Annotation]]) -> None:
        unchanged: list[tuple[Holding, Annotation]] = []

        def write(session: Session, _guard: Guard) -> Receipt:
            corpus = corpora.get(session, self.name)
            now = set(self._holdings(session, corpus._replace(only=tuple(holding.id for holding, _ in batch))))
            unchanged[:] = [(holding, annotation) for holding, annotation in batch if holding in now]
            change = changes.Changes(corpus.centering, command=f"annotate {self.annotator}", run=self.id)
            for holding, annotation in unchanged:
                if isinstance(annotation.layer, Text):
                    change.texts.append((annotation.layer, holding.source))
                elif isinstance(annotation.layer, TextMeasures):
                    change.measures.append(annotation.layer)
                else:
                    change.scores.append(annotation.layer)
            changes.apply(session, self.name, change)
            return Receipt()

        self.workspace.write(write, yes=True)  # `plan` had consent for these very texts
        self.stored += [holding for holding, _ in unchanged]
        self.too_long += sum(annotation.too_long for _, annotation in unchanged)

    def receipt(self, planned: AnnotationAdded) -> AnnotationAdded:
        left_out, warnings = dict(planned.left_out), []
        if changed := len(self.waiting) - len(self.stored):
            left_out[CHANGED] = changed
            warnings.append(f"{count(changed, 'text')} {CHANGED}. Run the same command again.")
        return replace(planned, too_long=self.too_long, left_out=left_out, warnings=warnings, **_sizes(self.stored))


def _came_with_input(holding: Holding) -> bool:
    return holding.has_layer and (holding.producer is None or holding.producer.endswith(CORRECTED))


def _sizes(holdings: list[Holding]) -> dict[str, Any]:
    return {
        "texts": len(holdings),
        "sentences": sum(holding.units for holding in holdings),
        "replaced": sum(holding.has_layer for holding in holdings),
    }


@layout(AnnotationAdded)
def _summary(finding: AnnotationAdded) -> Document:
    keys = ("corpus", "annotator", "model", "layer", "texts", "sentences", "replaced", "already", "too_long")
    document = summary(finding, *keys)
    say_left_out(document, finding.left_out)
    if not finding.texts and not finding.warnings:
        what = f"{finding.layer} from {finding.model}"
        return document.close(finding, f"Nothing to do: {count(finding.already, 'text')} already had {what}.")

    if finding.already:
        document.say(f"Texts that were done already: {finding.already:,}.", "note")
    if finding.replaced:
        document.say(
            f"Texts in which this takes the place of the earlier {finding.layer}: {finding.replaced:,}.", "note"
        )
    if finding.too_long is not None and finding.layer != FLUENCY:
        document.say(f"Sentences too long for the model, and cut short: {finding.too_long:,}.", "note")
    verb = "Would store" if finding.dry_run else "Stored"
    size = f"{count(finding.texts, 'text')} ({count(finding.sentences, 'sentence')})"
    return document.close(
        finding, f"{verb} {finding.layer} for {size} of {finding.corpus}, model-labelled by {finding.model}."
    )
