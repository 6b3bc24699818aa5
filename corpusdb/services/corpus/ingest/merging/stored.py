"""As much of a corpus as an ingest must know."""

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path

from corpusdb.coherence.metrics.built_in import RESERVED
from corpusdb.formats import batch, objects
from corpusdb.formats.found import Found
from corpusdb.formats.intake import Intake
from corpusdb.formats.jsonl import without_root
from corpusdb.formats.names import without_decimals
from corpusdb.formats.orderings import ranks
from corpusdb.judgements import Judgement
from corpusdb.model import ORIGINAL, Ordering, PairScores, Text, TextMeasures
from corpusdb.services.corpus.ingest.merging import successors
from corpusdb.services.corpus.ingest.merging.successors import numbered_file
from corpusdb.store import contents, corpora, former_names, judgements, metrics
from corpusdb.store.corpora import Orderer
from corpusdb.store.session import Session


@dataclass
class StoredCorpus:
    """`names` has every text, and the other fields those that the files speak of. The default is no corpus yet."""

    centering: dict[str, str] = field(default_factory=dict)
    names: list[str] = field(default_factory=list)
    texts: dict[str, Text] = field(default_factory=dict)
    labels: dict[str, dict[str, str]] = field(default_factory=dict)  # of each text's numbered entities
    sources: dict[str, str | None] = field(default_factory=dict)
    orderings: dict[tuple[str, str, str | None], Ordering] = field(default_factory=dict)  # by `Ordering.key`
    orderers: dict[str, Orderer] = field(default_factory=dict)
    scores: dict[tuple[str, str], PairScores] = field(default_factory=dict)
    measures: dict[str, TextMeasures] = field(default_factory=dict)
    scopes: dict[str, str] = field(default_factory=dict)  # of the stored features
    judgements: list[Judgement] = field(default_factory=list)
    raters: list[str] = field(default_factory=list)  # of the whole corpus
    ranges: set[tuple[str, int | None, float]] = field(default_factory=set)  # as `judgements.ranges` gives them
    metrics: frozenset[str] = frozenset()
    # What was renamed: each former name with the present one. Sheets and pages may still be out under the former.
    former_texts: dict[str, str] = field(default_factory=dict)
    former_orderers: dict[str, str] = field(default_factory=dict)
    # The other corpora that files say they were made for, each with its present name if this database has it.
    other_corpora: dict[str, str | None] = field(default_factory=dict)

    @classmethod
    def load(cls, session: Session, name: str, intake: Intake) -> "StoredCorpus":
        """Under --update, it also takes the texts that may have moved to an id which the files speak of."""
        stored = cls(metrics=frozenset(metrics.current(session)) - RESERVED)
        stored.other_corpora = _other_corpora(session, name, intake)
        corpus = corpora.find(session, name)
        if corpus is None:
            return stored
        rows = corpora.text_rows(session, corpus)
        stored.centering, stored.names = corpus.centering, list(rows)
        stored.orderers = corpora.orderers(session, corpus)
        stored.scopes = corpora.stored_features(session, corpus)
        former = former_names.load(session, corpus)
        stored.former_texts = {old: new for old, new in former.texts.items() if old not in rows}
        stored.former_orderers = {old: new for old, new in former.orderers.items() if old not in stored.orderers}
        named = _texts_named(intake) | spare_pieces(intake, rows).keys()
        if keys := {prompt.text for found in intake.orderings if (prompt := batch.Prompt.parse(found.prompt or ""))}:
            named.update(without_decimals(text) for text in (*rows, *former.texts) if batch.text_key(text) in keys)
        if intake.options.update:
            origins = _origins(intake.texts)
            named.update(
                without_decimals(text) for text, row in rows.items() if {row.source, numbered_file(text)} & origins
            )
        named.update(
            [without_decimals(new) for old, new in stored.former_texts.items() if without_decimals(old) in named]
        )
        wanted = {text: row for text, row in rows.items() if intake.options.replace or without_decimals(text) in named}
        ids = [row.id for row in wanted.values()]
        stored.sources = {text: row.source for text, row in wanted.items()}
        stored.texts = {text.id: text for text in contents.load_texts(session, ids).values()}
        typed = {found.text.id for found in intake.texts if found.own and found.text != stored.texts.get(found.text.id)}
        if typed:
            typed |= {stored.former_texts[text] for text in typed & stored.former_texts.keys()}
            labels = contents.load_labels(session, [row.id for text, row in wanted.items() if text in typed])
            stored.labels = {text: labels[row.id] for text, row in wanted.items() if row.id in labels}
        for orderings in contents.load_orderings(session, ids, partial=True).values():
            stored.orderings.update({o.key: o for o in orderings if o.orderer != ORIGINAL})
        for tables in contents.load_pair_scores(session, ids).values():
            stored.scores.update({(table.text, table.feature): table for table in tables})
        stored.measures = {own.text: own for own in contents.load_measures(session, ids).values()}
        stored.judgements = list(chain.from_iterable(contents.load_judgements(session, ids).values()))
        stored.ranges = judgements.ranges(session, corpus)
        _, stored.raters = judgements.conditions_and_raters(session, corpus)
        return stored

    def renamed(self, new_ids: Mapping[str, str]) -> "StoredCorpus":
        """The corpus with some texts, and all that belongs to them, under other ids."""

        def now(name: str) -> str:
            return new_ids.get(name, name)

        orderings = (ordering._replace(text=now(ordering.text)) for ordering in self.orderings.values())
        return replace(
            self,
            names=list(map(now, self.names)),
            texts={now(name): text._replace(id=now(name)) for name, text in self.texts.items()},
            labels={now(name): labels for name, labels in self.labels.items()},
            sources={now(name): source for name, source in self.sources.items()},
            orderings={ordering.key: ordering for ordering in orderings},
            scores={(now(name), feature): one._replace(text=now(name)) for (name, feature), one in self.scores.items()},
            measures={now(name): own._replace(text=now(name)) for name, own in self.measures.items()},
            judgements=[judgement._replace(text=now(judgement.text)) for judgement in self.judgements],
        )

    def moves(self, texts: list[Found], is_whole_corpus: bool) -> dict[str, str]:
        """The id under which the input has each stored text that has left its own.

        A text leaves if the input gives its id to another. If the input lacks its id, then an equal text may be only
        a copy. So it must be numbered within the same file, or be from the same file and take a stored text's id.
        """
        ids = {found.text.id for found in texts}
        changed = [found for found in texts if found.text.units != getattr(self.texts.get(found.text.id), "units", ())]
        arriving = {found.text.id: found.text for found in changed}
        origins = _numbered_files(changed) | _origins([found for found in changed if found.text.id in self.texts])
        leaving = {
            name: text
            for name, text in self.texts.items()
            if name in arriving
            or (name not in ids and (is_whole_corpus or {self.sources[name], numbered_file(name)} & origins))
        }
        return successors.of_texts(arriving, leaving)


def _origins(texts: list[Found]) -> set[str]:
    """The files that these texts are from, both as a text's source and as a numbered id spells them."""
    files = {found.source or found.file for found in texts} - {objects.NAME, objects.QUERY}
    return set(map(portable, files)) | _numbered_files(texts)


def _numbered_files(texts: list[Found]) -> set[str]:
    """A file's only text has no number."""
    return {numbered_file(found.text.id) or found.text.id for found in texts if not found.own}


def portable(file: str) -> str:
    """A path as it is stored: as typed if it is relative, else from the working folder, or just the file's name."""
    file = file.encode(errors="replace").decode()
    if os.path.isabs(file) and Path(file).is_relative_to(Path.cwd()) and Path.cwd().parent != Path.cwd():
        return Path(file).relative_to(Path.cwd()).as_posix()
    return without_root(file)


def _other_corpora(session: Session, name: str, intake: Intake) -> dict[str, str | None]:
    others = {}
    for made_for in {
        found.corpus for finds in (intake.orderings, intake.judgements) for found in finds if found.corpus
    }:
        renamed = former_names.corpus_now(session, made_for)
        if name not in (made_for, renamed):
            others[made_for] = made_for if corpora.find(session, made_for) else renamed
    return others


def _texts_named(intake: Intake) -> set[str]:
    names = {found.text.id for found in intake.texts} | ranks.texts_named(intake.ranks)
    for finds in intake.about_texts():
        names.update(found.text for found in finds)
    return set(map(without_decimals, names))


def spare_pieces(intake: Intake, names: Iterable[str]) -> dict[str, Found]:
    """The stored pieces that a document no longer has now that it was cut again, each with one that it has."""
    if "split" not in intake.applied:
        return {}
    cut = {document_of(found.text.id): found for found in intake.texts if not found.own}
    given = {found.text.id for found in intake.texts}
    return {name: cut[document_of(name)] for name in names if name not in given and document_of(name) in cut}


def document_of(name: str) -> str:
    """A text's id without the number that --split gives a piece."""
    return re.sub(r"#[0-9]+$", "", name)
