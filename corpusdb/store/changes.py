"""Writing a set of changes to one corpus."""

import itertools
import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from corpusdb.coherence import layers
from corpusdb.judgements import KINDS, Judgement, JudgementColumn
from corpusdb.model import ORIGINAL, Ordering, PairScores, Text, TextMeasures
from corpusdb.store import batches, corpora, history, people, scores, undo
from corpusdb.store.digests import measures_digest
from corpusdb.store.session import Row, Session
from corpusdb.store.shelf import Shelf

_UNITS_LAYER = f"SELECT text_id, digest FROM base_layers WHERE layer = '{layers.UNITS}'"
_DROP_OUTDATED_PAIR_SCORES = f"""DELETE FROM base_pair_scores USING ({_UNITS_LAYER}) now
                                 WHERE base_pair_scores.text_id = now.text_id AND units_digest <> now.digest"""


@dataclass
class Changes:
    """What to put into a corpus and what to take out, by name.

    A text brings its `original` ordering. Pair scores take the place of those of the same text and feature, and
    measures of all that the text had.
    An ordering that is replaced must be listed as removed too. A removed judgement takes all with its `key` along.
    `command`, `files` and `run` are for the history, in which transactions with the same `run` are one change.

    `moved_texts` has the new names of stored texts, which all other fields use. Each must be among the `texts` or the
    `removed_texts`. `successors` has, for the texts whose units have changed, the new id of each unit that stays.
    """

    centering: dict[str, str]
    texts: list[tuple[Text, str | None]] = field(default_factory=list)  # each with its source
    orderings: list[Ordering] = field(default_factory=list)
    orderers: dict[str, tuple[str, bool]] = field(default_factory=dict)  # kind, and whether anonymous
    scores: list[PairScores] = field(default_factory=list)
    measures: list[TextMeasures] = field(default_factory=list)
    judgements: list[Judgement] = field(default_factory=list)
    removed_texts: list[str] = field(default_factory=list)
    removed_orderings: list[tuple[str, str, str | None]] = field(default_factory=list)  # text, orderer and run
    removed_scores: list[tuple[str, str]] = field(default_factory=list)  # text and feature
    removed_measures: list[str] = field(default_factory=list)  # texts
    removed_judgements: list[Judgement] = field(default_factory=list)
    shelf: Shelf | None = None  # new texts with their orderings. Scores and judgements are then of its last ones.
    moved_texts: dict[str, str] = field(default_factory=dict)
    successors: dict[str, dict[str, str]] = field(default_factory=dict)
    command: str = ""
    files: Sequence[str] = ()
    run: str | None = None


def apply(session: Session, name: str, changes: Changes) -> int:
    """Make the changes, and enter them in the history. The corpus is created if it is new.

    Returns how many stored results no longer hold.
    """
    corpus = corpora.find(session, name) or corpora.Corpus(undo.next_id(session, "base_corpora"), name, {})
    text_ids = {changes.moved_texts.get(text, text): row.id for text, row in corpora.text_rows(session, corpus).items()}
    cause = history.Cause(changes.command, changes.files, changes.run)
    successors = {text_ids[text]: units for text, units in changes.successors.items()}
    with history.recording(session, corpus.id, _touched(changes, text_ids), cause, successors):
        return _write(session, corpus, changes, text_ids)


def _touched(changes: Changes, text_ids: dict[str, int]) -> undo.Touched:
    def stored(*names: Iterable[str]) -> set[int]:
        return {text_ids[name] for name in itertools.chain(*names) if name in text_ids}

    about = {
        "base_orderings": stored((o.text for o in changes.orderings), (key[0] for key in changes.removed_orderings)),
        "base_pair_scores": stored((s.text for s in changes.scores), (key[0] for key in changes.removed_scores)),
        "base_text_measures": stored((m.text for m in changes.measures), changes.removed_measures),
    }
    for kind in KINDS:
        about[kind.table] = stored(j.text for j in (*changes.judgements, *changes.removed_judgements) if j.kind is kind)
    return undo.Touched(stored((text.id for text, _ in changes.texts), changes.removed_texts), about)


def _write(session: Session, corpus: corpora.Corpus, changes: Changes, text_ids: dict[str, int]) -> int:
    next_id = undo.next_id(session, "base_texts")  # before any text is deleted
    _put_corpus(session, corpus, changes.centering)
    orderer_ids = _put_orderers(session, corpus, changes)
    has_removed = _take_out(session, changes, text_ids, orderer_ids)

    if changes.shelf:
        changes.shelf.load(session, corpus.id, next_id)
        judged = {row.text for rows in (changes.scores, changes.measures, changes.judgements) for row in rows}
        text_ids |= {text: next_id + changes.shelf.numbers[text] for text in judged}
        next_id += changes.shelf.texts
    new = [text.id for text, _ in changes.texts if text.id not in text_ids]
    text_ids.update(zip(new, itertools.count(next_id)))
    batches.load(session, batches.of_texts(changes.texts, text_ids), corpus.id)
    batches.load(session, batches.of_orderings(changes.orderings, text_ids), corpus.id)
    _insert_scores(session, changes.scores, text_ids)
    _insert_measures(session, changes.measures, text_ids)
    for kind in KINDS:
        rows = [(text_ids[j.text], *j.values) for j in changes.judgements if j.kind is kind]
        session.insert(kind.table, _columns(kind.columns), rows)

    outdated = 0
    if has_removed:
        session.rows(_DROP_OUTDATED_PAIR_SCORES)
        outdated = sweep(session)
    _drop_idle_orderers(session, corpus)
    return outdated


def _drop_idle_orderers(session: Session, corpus: corpora.Corpus) -> None:
    idle = "orderer_id NOT IN (SELECT orderer_id FROM base_orderings)"
    session.rows(f"DELETE FROM base_orderers WHERE corpus_id = $id AND {idle}", id=corpus.id)


def remove_work(session: Session, corpus: corpora.Corpus, names: list[str], text_ids: list[int]) -> int:
    """Remove all that names these people or systems on these texts. Returns how many stored results went with it."""
    orderer_ids, chosen = people.orderer_ids(session, corpus, names), set(text_ids)
    touched = {table: ids & chosen for table, ids in people.texts_with_their_work(session, corpus, names).items()}
    with history.recording(session, corpus.id, undo.Touched(about=touched), history.Cause("remove --orderer")):
        for table, ids in touched.items():
            on_texts = "text_id IN (SELECT unnest($ids::INTEGER[]))"
            sql = f"DELETE FROM {table} WHERE {on_texts} AND {people.is_theirs(table, orderer_ids)}"
            session.rows(sql, ids=corpora.id_list(list(ids)), names=names)
        _drop_idle_orderers(session, corpus)
        return sweep(session)


def remove_corpus(session: Session, corpus: corpora.Corpus) -> int:
    """Returns how many stored results went with it."""
    touched = undo.Touched(corpora.text_ids(session, corpus))
    with history.recording(session, corpus.id, touched, history.Cause("remove")):
        session.rows("DELETE FROM base_corpora WHERE corpus_id = $id", id=corpus.id)
        return sweep(session)


def _put_corpus(session: Session, corpus: corpora.Corpus, centering: dict[str, str]) -> None:
    settings = json.dumps(centering, sort_keys=True)
    # An update, unlike deleting the row and inserting it anew, keeps whatever other columns it has.
    if not session.value("UPDATE base_corpora SET centering = $new WHERE corpus_id = $id", new=settings, id=corpus.id):
        session.insert("base_corpora", "corpus_id name centering", [(corpus.id, corpus.name, settings)])


def _put_orderers(session: Session, corpus: corpora.Corpus, changes: Changes) -> dict[str, int]:
    known = corpora.orderers(session, corpus)
    ids = {name: orderer.id for name, orderer in known.items()}
    numbers = itertools.count(undo.next_id(session, "base_orderers"))
    new = []
    for name, (kind, anonymous) in {ORIGINAL: (ORIGINAL, False), **changes.orderers}.items():
        if name not in known:
            ids[name] = next(numbers)
            new.append((ids[name], corpus.id, name, kind, anonymous))
        elif (kind, anonymous) != (known[name].kind, known[name].anonymous):
            sql = "UPDATE base_orderers SET kind = $kind, anonymous = $anonymous WHERE orderer_id = $id"
            session.rows(sql, kind=kind, anonymous=anonymous, id=ids[name])
    session.insert("base_orderers", "orderer_id corpus_id name kind anonymous", new)
    return ids


def _take_out(session: Session, changes: Changes, text_ids: dict[str, int], orderer_ids: dict[str, int]) -> bool:
    """Delete what is removed or replaced, and say whether there was any."""
    replaced = [text.id for text, _ in changes.texts if text.id in text_ids]
    texts = [(text_ids[text],) for text in (*replaced, *changes.removed_texts)]
    gone = [*changes.removed_orderings, *((text, ORIGINAL, None) for text in replaced)]
    orderings = [(text_ids[text], orderer_ids[orderer], run) for text, orderer, run in gone]
    tables = [*changes.removed_scores, *((new.text, new.feature) for new in changes.scores if new.text in text_ids)]
    measured = [*changes.removed_measures, *(new.text for new in changes.measures if new.text in text_ids)]
    _delete(
        session, "base_text_measures", "text_id", [(text_ids[text],) for text in measured]
    )  # no score rests on them
    deleted = [_delete(session, table, "text_id", texts) for table in batches.COLUMNS]
    deleted += [
        _delete(session, "base_orderings", "text_id orderer_id run", orderings),
        _delete(session, "base_pair_scores", "text_id feature", [(text_ids[t], feature) for t, feature in tables]),
    ]
    for kind in KINDS:
        gone_keys = [(text_ids[j.text], *j.key[1:]) for j in changes.removed_judgements if j.kind is kind]
        deleted.append(_delete(session, kind.table, _columns(kind.key), gone_keys))
    return any(deleted)


def _columns(of_judgements: Iterable[JudgementColumn]) -> str:
    return " ".join(["text_id", *(column.name for column in of_judgements)])


def _delete(session: Session, table: str, key: str, rows: list[Row]) -> int:
    if not rows:
        return 0
    match = " AND ".join(f"{table}.{column} IS NOT DISTINCT FROM batch.{column}" for column in key.split())
    with session.batch(key, rows):
        return session.value(f"DELETE FROM {table} USING batch WHERE {match}")


def sweep(session: Session) -> int:
    """Delete what belongs to deleted rows, and results that no longer hold. Returns how many results went."""
    from corpusdb.store import keys  # it loads SQLAlchemy

    return keys.delete_orphans(session) + scores.delete_stale(session)


def _insert_measures(session: Session, all_measures: Sequence[TextMeasures], text_ids: dict[str, int]) -> None:
    rows: list[Row] = []
    for own in all_measures:
        about = own.producer, own.producer_version, measures_digest(own), own.wording
        rows += [(text_ids[own.text], name, value, *about) for name, value in own.values.items()]
    session.insert("base_text_measures", "text_id measure value producer producer_version digest units_digest", rows)


def _insert_scores(session: Session, tables: Sequence[PairScores], text_ids: dict[str, int]) -> None:
    units_digests: dict[int, int] = dict(session.rows(_UNITS_LAYER)) if tables else {}
    for start in range(0, len(tables), batches.AT_ONCE):
        rows = []
        for table in tables[start : start + batches.AT_ONCE]:
            number = text_ids[table.text]
            values, units = [float(value) for value in table.values], units_digests[number]
            made_by, digests = (table.producer, table.producer_version), (layers.scores_digest(table, units), units)
            rows.append((number, table.feature, table.scope, values, *made_by, *digests))
        columns = "text_id feature scope scores producer producer_version digest units_digest"
        session.insert("base_pair_scores", columns, rows)
