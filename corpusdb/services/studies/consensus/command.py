"""The orderings nearest to all of a text's references, and the texts on which people differ most."""

import math
from collections import Counter
from typing import Annotated, NamedTuple, Unpack

import numpy as np

from corpusdb.arguments import Flag
from corpusdb.arrays import Array
from corpusdb.coherence import layers
from corpusdb.command.declaration import Section
from corpusdb.command.gate import Guard
from corpusdb.command.study import Study
from corpusdb.command.workspace import Workspace
from corpusdb.errors import DatabaseError, InputError, UsageError
from corpusdb.formats.blanks import wording
from corpusdb.model import FIXED, FREE, SYSTEM, Ordering, Provenance, Text, digest
from corpusdb.search import loading
from corpusdb.services.studies.consensus.result import Consensus, Order
from corpusdb.services.studies.shared.runner import study
from corpusdb.services.studies.shared.start import settings_with_start
from corpusdb.services.studies.shared.storing import CONSENSUS, check_system_name, store_system
from corpusdb.settings import Names, SearchOptions, Settings
from corpusdb.stats import means, partial
from corpusdb.stats.orderings import sign_table
from corpusdb.store import contents, corpora
from corpusdb.store.selection import Purpose
from corpusdb.store.session import Session
from corpusdb.words import count, quoted

_PAGE = 5000  # texts that are loaded whole at a time


class _TextVotes(NamedTuple):
    """Each reference gives the place of each of `units`, as in `stats.partial`."""

    text_id: int
    name: str
    units: tuple[str, ...]
    references: list[tuple[int, ...]]
    first: str | None
    inputs: int


class ConsensusOptions(SearchOptions, total=False):
    where: str | None
    cluster: Names
    effort: float


@study(Section.FURTHER)
def consensus(
    workspace: Workspace,
    corpus: str,
    text: str | None = None,
    *,
    name: Annotated[str | None, Flag("--as")] = None,
    update: bool = False,
    dry_run: bool = False,
    **options: Unpack[ConsensusOptions],
) -> Consensus:
    """Which ordering is nearest to everyone's?

    That is the one with the highest mean τ with the references. Without `text`, it also lists the texts on which
    people differ most.

    Args:
        corpus: A corpus in which texts have several human orderings.
        text: One text's id; by default all texts.
        name: Store the orderings as a system of this name.
        update: Replace that system's earlier orderings.
        dry_run: Only say what would be stored.
        start: Whether the first unit stays first. By default, only if people began nine texts in ten alike.

    Example:
        >>> db.consensus("demo", without="E3").orders[0].units
    """
    if name is None and (update or dry_run):
        raise UsageError("--update and --dry-run are about storing the consensus. Give --as NAME too.")
    settings, notes = settings_with_start(workspace, corpus, options)
    with workspace.store.reading() as session:
        study = Study(session, corpus, settings, [], partial=True)
        if name is not None:
            check_system_name(session, study.corpus, name)
        part = study.corpus
        ids, left_out = study.text_ids(Purpose.EVALUATE), study.left_out(Purpose.EVALUATE)
        only: Text | None = None
        if text is not None:
            number = corpora.text_id(session, part, text)
            part, ids, left_out = part._replace(only=(number,)), [number] if number in ids else [], {}
            only = contents.load_texts(session, [number])[number]
        jobs, content = _jobs(study, ids), corpora.content_hash(session, part)
        signature = study.signature("exact_up_to", "effort", "seed", **({} if text is None else {"text": text}))
        notes = [*study.notes(), *notes]
    if not jobs and (text is not None or name is not None):
        which = f"No text of {quoted(corpus)} has" if text is None else f"The text {quoted(text)} does not have"
        raise InputError(f"{which} two references and a choice of orderings, which a consensus needs.")
    if len(jobs) < len(ids):
        left_out["fewer_than_two_references"] = len(ids) - len(jobs)

    orders = _orders(workspace, jobs, settings)
    clusters = study.clustering.of(job.text_id for job in jobs)
    held_out = means.mean(np.array([order.held_out_tau for order in orders]), clusters, means.TAU)
    result = Consensus(
        corpus=corpus,
        text=text,
        signature=signature,
        start=settings.start,
        references=study.references,
        texts=len(orders),
        left_out=left_out,
        mean_tau=_mean([order.tau for order in orders]),
        mean_held_out_tau=_mean([order.held_out_tau for order in orders]),
        mean_experts_tau=_mean([order.experts_tau for order in orders if order.experts_tau is not None]),
        held_out=held_out,
        clusters=held_out.clusters,
        orders=orders,
        sentences=None if only is None else _sentences(only, orders[0].units),
        orderer=name,
        notes=notes,
    )
    if name is None:
        return result

    def change(session: Session, _guard: Guard) -> Consensus:
        now = corpora.get(session, corpus)._replace(only=part.only)
        check_system_name(session, now, name)
        if corpora.content_hash(session, now) != content:
            raise DatabaseError("The corpus was changed while its consensus was being found. Run this again.")
        made = [_ordering(job, order, name) for job, order in zip(jobs, orders, strict=True)]
        store_system(session, now, name, made, update=update, command="consensus")
        return result

    return workspace.write(change, dry_run=dry_run)


def _jobs(study: Study, ids: list[int]) -> list[_TextVotes]:
    """A job for each of these texts that has at least two references."""
    jobs, names = [], set(study.references)
    for start in range(0, len(ids), _PAGE):
        page = ids[start : start + _PAGE]
        texts = contents.load_texts(study.session, page)
        orderings = contents.load_orderings(study.session, page, partial=True)
        digests = contents.load_layers(study.session, page)
        for number in page:
            text = texts[number]
            references = [o for o in orderings[number] if o.orderer in names and len(o.groups) > 1]
            if len(references) > 1:
                first = study.fixed_first(text, references)
                if any(reference.is_partial for reference in references):  # the complete ones alone must not fix it
                    first = text.first if study.settings.start == FIXED else None
                units = _numbered(text, references)
                places = [tuple(partial.places_of(reference.groups, units).tolist()) for reference in references]
                jobs.append(_TextVotes(number, text.id, units, places, first, digests[number][layers.UNITS]))
    return jobs


def _numbered(text: Text, references: list[Ordering]) -> tuple[str, ...]:
    """The units as a reference has them, or by their content, so that neither ids nor the listed order break a tie."""
    by_content = (unit.id for unit in sorted(text.units, key=lambda unit: digest(wording(unit), digest(unit.id))))
    return next((reference.units for reference in references if reference.valid), None) or tuple(by_content)


def _orders(workspace: Workspace, jobs: list[_TextVotes], settings: Settings) -> list[Order]:
    if not jobs:
        return []
    loading.announce_to(workspace.monitor.tell)
    orders = []
    total = sum(len(job.references) for job in jobs)
    with workspace.monitor.progress(f"Finding the consensus of {count(len(jobs), 'text')}", total) as advance:
        for job in jobs:
            orders.append(_order(job, settings))
            advance(len(job.references))
    return orders


def _order(job: _TextVotes, settings: Settings) -> Order:
    from corpusdb.services.studies.consensus.kemeny import Kemeny

    units, people = job.units, len(job.references)
    references = Counter(job.references)
    votes = sum((n * partial.sign_table(np.array(places)) for places, n in references.items()), np.zeros((), int))

    def rule(own_votes: Array) -> Kemeny:
        first = None if job.first is None else units.index(job.first)
        return Kemeny(own_votes, first, settings, digest("consensus", settings.seed, job.name))

    order, best, gap = rule(votes).draw()
    agreeing: Counter[float] = Counter()  # with the consensus, by the denominator of τ-b
    held_out = 0.0
    for places, copies in references.items():
        signs, size = partial.sign_table(np.array(places)), len(places) - places.count(partial.OMITTED)
        scale = math.sqrt(np.count_nonzero(signs) * size * (size - 1))
        agreeing[scale] += copies * int((sign_table(order) * signs).sum())
        held_out += copies * float((rule(votes - signs).mean_signs() * signs).sum()) / scale
    return Order(
        text=job.name,
        units=[units[unit] for unit in order],
        count=best,
        tau=math.fsum(total / (people * scale) for scale, total in agreeing.items()),
        held_out_tau=round(held_out / people, 14),
        experts_tau=_among_themselves(job.references, votes),
        references=people,
        proven=not gap,
        gap=4 * gap / (people * min(agreeing)),  # a majority counts for, not against, in two cells
    )


def _among_themselves(references: list[tuple[int, ...]], votes: Array) -> float | None:
    """The mean τ of every two references that have one. For complete ones it follows from the votes."""
    people, size = len(references), len(votes)
    if all(set(places) == set(range(size)) for places in references):
        cells = size * (size - 1)
        return (int((votes**2).sum()) - people * cells) / (people * (people - 1) * cells)
    table = np.array(references)
    taus = np.concatenate([partial.tau_b(table[:at], table[at]) for at in range(1, people)])
    return _mean(taus[~np.isnan(taus)].tolist())


def _mean(values: list[float]) -> float | None:
    return math.fsum(values) / len(values) if values else None


def _sentences(text: Text, order: list[str]) -> list[str | None]:
    worded = {unit.id: wording(unit) for unit in text.units if unit.sentence or unit.fact}
    return [worded.get(unit) for unit in order]


def _ordering(job: _TextVotes, order: Order, orderer: str) -> Ordering:
    provenance = Provenance(start=FREE, metric=CONSENSUS, layers=(layers.UNITS,), inputs=job.inputs, fitted=True)
    return Ordering(job.name, orderer, tuple(order.units), SYSTEM, provenance=provenance)
