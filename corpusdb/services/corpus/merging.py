"""Setting what an ingest has read against what the corpus holds."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from corpusdb.errors import InputError
from corpusdb.formats.intake import Found, FoundOrdering, Intake
from corpusdb.formats.table_export import code
from corpusdb.metrics.formulas import RESERVED
from corpusdb.model import HUMAN, ORIGINAL, SYSTEM, Ordering, Text, Unit, permutation_fault
from corpusdb.store import corpora, metrics
from corpusdb.store.changes import Changes
from corpusdb.store.corpora import Orderer
from corpusdb.store.digests import text_digest
from corpusdb.store.session import Session
from corpusdb.words import listing, quoted

_BOTH_WAYS = "Give --update to take the change, or --prefix to keep both."


@dataclass
class StoredCorpus:
    """As much of a corpus as an ingest must know. The default is a corpus that does not exist yet."""

    centering: dict[str, str] = field(default_factory=dict)
    names: list[str] = field(default_factory=list)
    texts: dict[str, Text] = field(default_factory=dict)
    orderings: dict[tuple[str, str], Ordering] = field(default_factory=dict)
    orderers: dict[str, Orderer] = field(default_factory=dict)
    metrics: frozenset[str] = frozenset()

    @classmethod
    def load(cls, session: Session, name: str, intake: Intake, everything: bool) -> "StoredCorpus":
        stored = cls(metrics=frozenset(metrics.current(session)) - RESERVED)
        if corpus := corpora.find(session, name):
            rows = corpora.text_rows(session, corpus)
            named = {_plain(found.text.id) for found in intake.texts} | {_plain(o.text) for o in intake.orderings}
            named.update(_spare_pieces(intake, rows))
            ids = [row.id for text, row in rows.items() if everything or _plain(text) in named]
            stored.centering, stored.names, stored.orderers = (
                corpus.centering,
                list(rows),
                corpora.orderers(session, corpus),
            )
            stored.texts = {text.id: text for text in corpora.load_texts(session, ids).values()}
            orderings = (o for found in corpora.load_orderings(session, ids).values() for o in found)
            stored.orderings = {(o.text, o.orderer): o for o in orderings if o.orderer != ORIGINAL}
        return stored


def _plain(name: str) -> str:
    """A spreadsheet's 1.0 as 1."""
    return name.partition(".")[0] if name.endswith("0") and re.fullmatch(r"[0-9]+\.0+", name) else name


def _spare_pieces(intake: Intake, names: Iterable[str]) -> dict[str, Found]:
    """The stored pieces that a document no longer has now that it was cut again, each with one that it has."""

    def whole(name: str) -> str:
        return re.sub(r"#[0-9]+$", "", name)

    cut = {whole(found.text.id): found for found in intake.texts if not found.own and "split" in intake.applied}
    given = {found.text.id for found in intake.texts}
    return {name: cut[whole(name)] for name in names if name not in given and whole(name) in cut} if cut else {}


def _completed(found: Found, old: Text) -> Text:
    """A text from a table, with what the table could not say taken from the stored one."""
    silent, old_units = found.silent, {unit.id: unit for unit in old.units}

    def complete(unit: Unit) -> Unit:
        if not (before := old_units.get(unit.id)):
            return unit
        fact = before.fact if "fact" in silent else unit.fact
        cf = before.cf if "cf" in silent and fact == before.fact else unit.cf
        dropped = set(before.cf or ()) - set(cf or ())
        mentions = tuple(mention for mention in before.mentions if mention.entity not in dropped)
        sentence = before.sentence if "sentence" in silent or _same_words(unit, before) else unit.sentence
        return Unit(unit.id, fact.cf if cf is None and fact else cf, fact, sentence, mentions)

    text = found.text._replace(units=tuple(map(complete, found.text.units)))
    text = text._replace(**{name: getattr(old, name) for name in Text._fields if name in silent})
    return text if text.first in text.unit_ids else text._replace(first=None)


def _same_words(a: Unit, b: Unit) -> bool:
    return (a.sentence or "").split() == (b.sentence or "").split()  # a table trims its cells


def _difference(new: Text, old: Text) -> str:
    if new.unit_ids != old.unit_ids:
        return "its units" if set(new.unit_ids) != set(old.unit_ids) else "the order of its units"
    units = [f"unit {quoted(a.id)}" for a, b in zip(new.units, old.units, strict=True) if a != b]
    return listing(units + [f"`{name}`" for name in Text._fields[2:] if getattr(new, name) != getattr(old, name)], 3)


class Merge:
    """The changes that an ingest comes to. Bad records are refused through `intake`, which may skip them."""

    def __init__(self, intake: Intake, stored: StoredCorpus, kind: str | None, update: bool, replace: bool) -> None:
        self.intake, self.stored, self.kind, self.update, self.replace = (
            intake,
            stored,
            kind,
            update or replace,
            replace,
        )
        self.changes = Changes(self._centering())
        self.texts: Counter[str] = Counter()
        self.orderings: Counter[str] = Counter()
        self.lost: list[Ordering] = []
        self._units = {} if replace else {name: text.unit_ids for name, text in stored.texts.items()}
        self._texts = dict(stored.texts)
        self._refused: set[tuple[str, str]] = set()
        self._given: dict[tuple[str, str], tuple[Ordering, FoundOrdering]] = {}
        self._described: dict[str, FoundOrdering] = {}

        for found in intake.texts:
            self._take_text(found)
        for name, found in () if replace else _spare_pieces(intake, stored.names).items():
            if update:
                del self._units[name]
            else:
                problem = f"the document no longer has its stored piece {quoted(name)}. {_BOTH_WAYS}"
                intake.reject("text", InputError(problem, found.file, found.line))
        self._aliases = {_plain(name): name for name in self._units}
        for described in intake.orderings:
            if described.kind is not None or described.anonymous is not None:
                self._described.setdefault(described.orderer, described)
        for ordering in intake.orderings:
            try:
                self._take_ordering(ordering)
            except InputError as error:
                intake.reject("ordering", InputError(error.problem, ordering.file, error.line or ordering.line))
        self._drop_the_rest()

    def _centering(self) -> dict[str, str]:
        if self.replace or not self.stored.names:
            return dict(self.intake.applied)
        for name, value in self.intake.applied.items():
            if (old := self.stored.centering.get(name, "none" if name == "split" else value)) != value:
                raise InputError(
                    f"The corpus was made with --{name} {old}, and these files with --{name} {value}. Use another "
                    "--corpus, or give --replace to make the whole corpus anew."
                )
        return self.stored.centering | self.intake.applied

    def _take_text(self, found: Found) -> None:
        text, old = found.text, self.stored.texts.get(found.text.id)
        if old and found.silent and not self.replace:
            text = _completed(found, old)
        state = "added" if old is None else "unchanged" if text_digest(text) == text_digest(old) else "updated"
        if old and state == "updated" and not self.update:
            problem = (
                f"the text {quoted(text.id)} differs from the stored one in {_difference(text, old)}. {_BOTH_WAYS}"
            )
            self.intake.reject("text", InputError(problem, found.file, found.line))
            self._refused.add((found.file, text.id))
            return
        self.texts[state] += 1
        self._units[text.id] = text.unit_ids
        self._texts[text.id] = text
        if state != "unchanged":
            self.changes.texts.append((text, found.source or found.file))

    def _orderer(self, found: FoundOrdering) -> tuple[str, bool]:
        """The orderer's kind and anonymity: as the files say, else as --kind does, else as stored."""
        name = found.orderer
        if name in RESERVED or name in self.stored.metrics:
            raise InputError(f"the orderer's name {quoted(name)} is reserved, or is a metric's. Rename the orderer.")
        old, first = self.stored.orderers.get(name), self._described.get(name, found)
        kind = first.kind or self.kind or (old.kind if old else HUMAN)
        anonymous = first.anonymous if first.anonymous is not None else bool(old and old.anonymous)
        if found.kind not in (None, kind) or found.anonymous not in (None, anonymous):
            raise InputError(
                f"the orderer {quoted(name)} is described otherwise on line {first.line} of {first.file}. "
                "Make the two agree."
            )
        if old and (kind, anonymous) != (old.kind, old.anonymous) and not self.replace:
            was = f"{'anonymous and ' if old.anonymous else ''}of the kind {old.kind}"
            if not self.update or (old.failures and kind == HUMAN):
                remedy = "remove it first" if self.update else "give --update to change that"
                raise InputError(f"the orderer {quoted(name)} is stored as {was}. Rename this one, or {remedy}.")
        return kind, anonymous

    def _take_ordering(self, found: FoundOrdering) -> None:
        if (found.file, found.text) in self._refused:
            self.intake.left_out["orderings of texts that were left out"] += 1
            return
        kind, anonymous = self._orderer(found)
        if found.fault and kind != SYSTEM:
            raise found.fault
        text = found.text if found.text in self._units else self._aliases.get(_plain(found.text))
        if text is None:
            raise InputError(
                f"there is no text {quoted(found.text)} for this ordering. Check the id, or ingest the text."
            )
        units = found.resolve(self._texts[text]) if found.resolve else found.units
        known = self._units[text]
        if fault := permutation_fault(units, known):
            aliases = {alias: unit for unit in known for alias in (code(text, unit), _plain(unit))}
            units = tuple(unit if unit in known else aliases.get(_plain(unit).lower(), unit) for unit in units)
            fault = permutation_fault(units, known)
        whose = f"the ordering of {quoted(text)} by {quoted(found.orderer)}"
        if fault and kind != SYSTEM:
            raise InputError(f"{whose} {fault}. List each unit once.")
        ordering = Ordering(text, found.orderer, units, kind, anonymous, not fault)
        ordering = ordering._replace(note=found.note, seconds=found.seconds, provenance=found.provenance)
        key = text, found.orderer
        if key in self._given:
            other, place = self._given[key]
            if other != ordering:
                raise InputError(f"{whose} is given otherwise on line {place.line} of {place.file}. Keep one of them.")
            self.intake.left_out["second copies of an ordering"] += 1
            return
        old = self.stored.orderings.get(key)
        state = "added" if old is None else "unchanged" if (old.units, old.valid) == (units, not fault) else "updated"
        if state == "updated" and not self.update:
            raise InputError(f"{whose} differs from the stored one. {_BOTH_WAYS}")
        self._given[key] = ordering, found
        self.changes.orderers[found.orderer] = kind, anonymous
        self.orderings[state] += 1
        if state != "unchanged":
            self.changes.orderings.append(ordering)
        if old and state == "updated":
            self._lose(old)

    def _lose(self, ordering: Ordering) -> None:
        self.lost.append(ordering)
        self.changes.removed_orderings.append((ordering.text, ordering.orderer))

    def _drop_the_rest(self) -> None:
        self.changes.removed_texts = [name for name in self.stored.texts if name not in self._units]
        self.texts["removed"] = len(self.changes.removed_texts)
        for (text, orderer), old in self.stored.orderings.items():
            kept = not self.replace and set(self._units.get(text, ())) == set(self.stored.texts[text].unit_ids)
            if not kept and (text, orderer) not in self._given:
                self._lose(old)
                self.orderings["removed"] += 1
