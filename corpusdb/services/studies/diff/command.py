"""`diff`: where two annotations of the same texts differ, and how far they agree."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple, Unpack

import numpy as np

from corpusdb.arrays import Array
from corpusdb.coherence import layers
from corpusdb.coherence.centering.alignment import align
from corpusdb.coherence.centering.transitions import NAMES, Transition, follow
from corpusdb.command.declaration import Section
from corpusdb.command.study import Study
from corpusdb.command.workspace import Workspace
from corpusdb.errors import InputError, UsageError
from corpusdb.formats.blanks import wording
from corpusdb.model import ORIGINAL, SYSTEM, Ordering, Text, Unit
from corpusdb.services.studies.diff.result import ChangedUnit, Diff, Kappas
from corpusdb.services.studies.shared.runner import study
from corpusdb.settings import Names, Settings, StudyOptions
from corpusdb.stats.clusters import Clusters
from corpusdb.stats.kappa import confusion, kappa
from corpusdb.store import contents, corpora
from corpusdb.words import count, listing, natural, quoted

_BATCH_SIZE = 2_000  # pairs of texts in memory together
_NOCB = NAMES.index("nocb")


class _Version(NamedTuple):
    """One annotation of a text."""

    text: Text
    labels: Mapping[str, str]


class _Pair(NamedTuple):
    text_id: int
    ours: _Version
    theirs: _Version
    order: Sequence[str] | None


class DiffOptions(StudyOptions, total=False):
    where: str | None
    cluster: Names


@study(Section.DATA)
def diff(
    workspace: Workspace, corpus: str, other: str, *, orderer: str | None = None, **options: Unpack[DiffOptions]
) -> Diff:
    """Where do two annotations of the same texts differ?

    It gives Cohen's κ on transitions and on NOCB, and lists the units that differ. Texts are paired by id and
    units by wording, and the names of entities play no part.

    Args:
        other: The corpus with the other annotation.
        orderer: Read both annotations in this ordering of `corpus`. By default, as the texts were written.

    Example:
        >>> db.diff("people", "model").kappa.nocb
    """
    settings = Settings(**options)
    if other == corpus:
        raise UsageError("`diff` needs two corpora. Ingest each annotation of the texts under a name of its own.")
    with workspace.store.reading() as session:
        study = Study(session, corpus, settings, [], other)
        corpora.choose_orderers(session, study.corpus._replace(only=None), [] if orderer is None else [orderer])
        study.require([], [layers.CF])
        found = _Differences()
        for pair in _pairs(study, orderer, found.left_out):
            found.add(pair)
        signature, notes = study.signature(orderer=orderer or "default"), study.notes()
    if not found.texts:
        raise InputError(_nothing_to_compare(corpus, other, found.left_out))

    text_ids, ours, theirs = np.array(found.transitions, int).reshape(-1, 3).T
    clusters = _clusters(study, text_ids)
    categories = {"transition": (ours, theirs), "nocb": (1 * (ours == _NOCB), 1 * (theirs == _NOCB))}
    verdicts = {name: kappa(a, b, clusters) for name, (a, b) in categories.items()}
    table = confusion(ours, theirs, len(NAMES)).tolist()
    return Diff(
        corpus=corpus,
        other=other,
        signature=signature,
        texts=found.texts,
        left_out=dict(found.left_out),
        units=found.units,
        transitions=len(ours),
        changed_units=len(found.changes),
        changed_transitions=int((ours != theirs).sum()),
        changed_cf_lists=sum(change.cf_differs for change in found.changes),
        agreement={name: float((a == b).mean()) if len(a) else None for name, (a, b) in categories.items()},
        kappa=Kappas(*(value for each in verdicts.values() for value in (each.estimate, each.low, each.high))),
        verdicts=verdicts,
        confusion={name: dict(zip(NAMES, row, strict=True)) for name, row in zip(NAMES, table, strict=True)},
        changes=found.changes,
        notes=notes,
        warnings=found.warnings(corpus),
    )


def _pairs(study: Study, orderer: str | None, left_out: Counter[str]) -> Iterator[_Pair]:
    """The texts that both corpora have, by their ids. The others are counted as `left_out`."""
    session = study.session
    ours, theirs = (corpora.text_rows(session, corpus) for corpus in study.corpora)
    if alone := len(ours.keys() ^ theirs.keys()):
        left_out["not_in_both"] = alone
    paired = [(ours[name].id, theirs[name].id) for name in sorted(ours.keys() & theirs.keys(), key=natural)]
    for start in range(0, len(paired), _BATCH_SIZE):
        batch = paired[start : start + _BATCH_SIZE]
        ids = [number for pair in batch for number in pair]
        texts, labels = contents.load_texts(session, ids), contents.load_labels(session, ids)
        orderings = contents.load_orderings(session, [number for number, _ in batch])
        for a, b in batch:
            order = _order(orderings[a], orderer)
            theirs_as_ours = _with_our_ids(texts[a], texts[b])
            if theirs_as_ours is None:
                left_out["different_units"] += 1
            elif any(unit.cf is None for unit in (*texts[a].units, *texts[b].units)):
                left_out["not_annotated"] += 1
            elif order is None and orderer is not None:
                left_out["not_ordered"] += 1
            else:
                yield _Pair(a, _Version(texts[a], labels[a]), _Version(theirs_as_ours, labels[b]), order)


def _with_our_ids(ours: Text, theirs: Text) -> Text | None:
    """Their text, each of its units under the id of ours that says the same; or None if the units cannot be paired.

    Ids pair the units unless the wording contradicts them, as it does where one corpus numbers them otherwise.
    """
    by_sentence = all(any(unit.sentence for unit in text.units) for text in (ours, theirs))
    our_words, their_words = ({unit.id: _words(unit, by_sentence) for unit in text.units} for text in (ours, theirs))
    if our_words.keys() == their_words.keys():
        both = [(words, their_words[unit]) for unit, words in our_words.items() if words and their_words[unit]]
        if all(a == b for a, b in both):
            return theirs
    our_ids = {words: unit for unit, words in our_words.items() if words}
    if len(our_ids) < len(ours.units) or sorted(our_ids) != sorted(their_words.values()):
        return None
    return theirs._replace(units=tuple(unit._replace(id=our_ids[their_words[unit.id]]) for unit in theirs.units))


def _words(unit: Unit, by_sentence: bool) -> str:
    """The letters and digits of a unit's sentence, or else of its fact. No tokeniser changes those."""
    words = unit.sentence if by_sentence else unit.fact and wording(unit._replace(sentence=None))
    return "".join(filter(str.isalnum, (words or "").casefold()))


def _order(orderings: list[Ordering], orderer: str | None) -> Sequence[str] | None:
    """The ordering in which both annotations are read: by default the text as written, else the first person's."""
    usable = [o for o in orderings if o.valid and (o.kind != SYSTEM if orderer is None else o.orderer == orderer)]
    first = min(usable, key=lambda ordering: (ordering.orderer != ORIGINAL, natural(ordering.orderer)), default=None)
    return first.units if first else None


class _Differences:
    """`transitions` has a text's id and the numbers of two transitions, for each unit that follows another."""

    def __init__(self) -> None:
        self.texts = self.units = 0
        self.left_out: Counter[str] = Counter()
        self.transitions: list[tuple[int, int, int]] = []
        self.changes: list[ChangedUnit] = []
        self._unordered: list[str] = []
        self._relisted: list[str] = []

    def add(self, pair: _Pair) -> None:
        ours, theirs = pair.ours.text, pair.theirs.text
        self.texts += 1
        self.units += len(ours.units)
        if pair.order is None and len(ours.units) > 1:
            self._unordered.append(ours.id)
        if ours.ordered and theirs.ordered and ours.unit_ids != theirs.unit_ids:
            self._relisted.append(ours.id)

        order = pair.order or ours.unit_ids
        our_units, their_units = _in_order(ours, order), _in_order(theirs, order)
        counterparts = align(our_units, their_units)
        our_steps, their_steps = (_steps(units, pair.order is not None) for units in (our_units, their_units))
        for our, their, a, b in zip(our_units, their_units, our_steps, their_steps, strict=True):
            if a and b:
                self.transitions.append((pair.text_id, NAMES.index(a.name), NAMES.index(b.name)))
            cf_differs = tuple(map(counterparts.get, our.cf or ())) != their.cf
            if cf_differs or (a and b and a.name != b.name):
                self.changes.append(_change(pair, our, their, a, b, cf_differs))

    def warnings(self, corpus: str) -> list[str]:
        warnings = []
        if self._relisted:
            warnings.append(
                f"The two corpora list the units of {count(len(self._relisted), 'text')} in different orders "
                f"({listing(self._relisted, 3)}). Both were read in the order of {corpus}."
            )
        if self._unordered:
            warnings.append(
                f"Nobody has ordered {count(len(self._unordered), 'text')} ({listing(self._unordered, 3)}). Their CF "
                "lists are compared, but they have no transitions."
            )
        return warnings


def _in_order(text: Text, order: Sequence[str]) -> list[Unit]:
    by_id = {unit.id: unit for unit in text.units}
    return [by_id[unit] for unit in order]


def _steps(units: list[Unit], is_ordered: bool) -> list[Transition | None]:
    return [None, *follow([unit.cf or () for unit in units], None)] if is_ordered else [None] * len(units)


def _change(
    pair: _Pair, our: Unit, their: Unit, a: Transition | None, b: Transition | None, differs: bool
) -> ChangedUnit:
    ours, theirs = pair.ours.labels, pair.theirs.labels
    return ChangedUnit(
        text=pair.ours.text.id,
        unit=our.id,
        transition=a.name if a else None,
        other_transition=b.name if b else None,
        cb=ours.get(a.cb, a.cb) if a and a.cb else None,
        other_cb=theirs.get(b.cb, b.cb) if b and b.cb else None,
        cf=[ours.get(entity, entity) for entity in our.cf or ()],
        other_cf=[theirs.get(entity, entity) for entity in their.cf or ()],
        cf_differs=differs,
        sentence=next((wording(unit) for unit in (our, their) if unit.sentence or unit.fact), None),
    )


def _clusters(study: Study, text_ids: Array) -> Clusters:
    """The transitions of one text are not independent, nor those of texts in one cluster."""
    texts, places = np.unique(text_ids, return_inverse=True)
    return study.clustering.of(texts.tolist()).keep(places).joined({"text": places})


def _nothing_to_compare(corpus: str, other: str, left_out: Counter[str]) -> str:
    causes = {
        "not_annotated": "lack a CF list for some unit. Add them with `annotate CORPUS entities` or `ingest --update`",
        "different_units": "have different units. Ingest the same wording, with the same --unit and --split",
        "not_ordered": "have no complete ordering by this orderer. Leave out --orderer",
    }
    for cause, problem in causes.items():
        if left_out[cause]:
            return f"Nothing can be compared: the texts that {quoted(corpus)} and {quoted(other)} share {problem}."
    return f"{quoted(corpus)} and {quoted(other)} have no text id in common. `diff` pairs texts by their ids."
