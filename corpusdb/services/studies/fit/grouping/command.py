"""`group`: cutting an orderer's orderings into sentences by a learnt model, and storing them as a system's."""

from collections.abc import Iterator
from dataclasses import dataclass
from statistics import fmean
from typing import Annotated, NamedTuple, Unpack

from corpusdb.arguments import Flag
from corpusdb.coherence import layers
from corpusdb.coherence.metrics import fingerprints
from corpusdb.coherence.metrics.metric import GROUPING
from corpusdb.command.declaration import Section
from corpusdb.command.gate import Guard
from corpusdb.command.result import Receipt, layout
from corpusdb.command.study import Study
from corpusdb.command.workspace import Workspace
from corpusdb.errors import DatabaseError, InputError, UsageError
from corpusdb.model import FREE, SYSTEM, Ordering, Provenance, Sizes, Unit
from corpusdb.render.document import Document, summary
from corpusdb.render.phrases import unit
from corpusdb.services.studies.fit.grouping.model import best_groupings
from corpusdb.services.studies.shared.runner import study
from corpusdb.services.studies.shared.storing import GIVEN_ORDER, check_system_name, store_system
from corpusdb.settings import Settings, Specs, StudyOptions, as_list
from corpusdb.store import contents, corpora
from corpusdb.store.selection import Purpose
from corpusdb.store.session import Session
from corpusdb.words import count, quoted


@dataclass(frozen=True)
class StoredGroupings(Receipt):
    """The system `orderer` now has the `orderings` of `source`. Those that are failures or have ties are `ungrouped`.

    `judged` have several units, in the order of a reference with sizes. `accuracy` is the share with the cuts of one.
    """

    corpus: str
    signature: str
    orderer: str
    source: str
    metric: str
    texts: int
    orderings: int
    ungrouped: int
    judged: int
    accuracy: float | None


class _Job(NamedTuple):
    """An ordering as the new system's. It has no `units` if it cannot be cut. `answers` are the references' cuts."""

    ordering: Ordering
    units: list[Unit]
    answers: list[Sizes]


class GroupOptions(StudyOptions, total=False):
    metrics: Specs
    where: str | None


@study(Section.FURTHER)
def group(
    workspace: Workspace,
    corpus: str,
    name: Annotated[str, Flag("--as")],
    *,
    orderer: str,
    update: bool = False,
    dry_run: bool = False,
    **options: Unpack[GroupOptions],
) -> StoredGroupings:
    """Cut an orderer's orderings into sentences, and store them as a system's.

    Args:
        name: The name of the system whose orderings they become.
        orderer: Whose orderings to cut: a person, a system, or "original".
        metrics: A model that `fit --objective grouping` has learnt, by its name or as "@FILE".
        update: Replace that system's earlier orderings of these texts.
        dry_run: Only say what would be stored.

    Example:
        >>> db.fit("train", "cuts", objective="grouping")
        >>> db.group("test", "planner+cuts", orderer="planner", metrics="cuts").accuracy
    """
    settings = Settings(start=FREE, **options)
    if len(as_list(settings.metrics)) != 1:
        raise UsageError("`group` takes one --metric, which `fit --objective grouping` has learnt.")
    with workspace.store.reading() as session:
        study = Study(session, corpus, settings, [], partial=True, kinds=(GROUPING,))
        corpora.choose_orderers(session, study.corpus._replace(only=None), [orderer])
        check_system_name(session, study.corpus, name)
        jobs, content = list(_jobs(study, orderer, name)), corpora.content_hash(session, study.corpus)
        signature, notes, warnings = study.signature(orderer=orderer), study.notes(), study.warnings(Purpose.ORDER)
    if not jobs:
        raise InputError(f"{quoted(orderer)} has ordered none of these texts. Give another --orderer.")
    [metric], able = study.metrics, [job for job in jobs if job.units]
    found = list(zip(able, best_groupings([job.units for job in able], metric.weights), strict=True))
    made = [job.ordering._replace(sentence_sizes=sizes) for job, sizes in found]
    made += [job.ordering for job in jobs if not job.units]
    hits = [sizes in job.answers for job, sizes in found if job.answers and len(job.units) > 1]

    def change(session: Session, _guard: Guard) -> StoredGroupings:
        now = corpora.get(session, corpus)._replace(only=study.corpus.only)
        if corpora.content_hash(session, now) != content:
            raise DatabaseError("The corpus was changed while it was being grouped. Run this again.")
        check_system_name(session, now, name)
        store_system(session, now, name, made, update=update, command="group")
        return StoredGroupings(
            corpus=corpus,
            signature=signature,
            orderer=name,
            source=orderer,
            metric=metric.name,
            texts=len({ordering.text for ordering in made}),
            orderings=len(made),
            ungrouped=len(made) - len(found),
            judged=len(hits),
            accuracy=fmean(hits) if hits else None,
            notes=notes,
            warnings=warnings,
        )

    return workspace.write(change, dry_run=dry_run)


def _jobs(study: Study, source: str, name: str) -> Iterator[_Job]:
    """A failure stays one, and a system's provenance goes with its orderings, so that `evaluate` treats them alike."""
    session, [metric] = study.session, study.metrics
    ids = corpora.text_ids(session, study.corpus)
    orderings, digests = contents.load_orderings(session, ids, partial=True), contents.load_layers(session, ids)
    for number, text in contents.load_texts(session, ids).items():
        units, is_seen = {each.id: each for each in text.units}, fingerprints.is_among(text, metric.seen)
        references = [each for each in orderings[number] if each.orderer in study.references]
        for own in (each for each in orderings[number] if each.orderer == source):
            made_by = "" if own.kind == SYSTEM else GIVEN_ORDER
            provenance = Provenance(FREE, made_by, (layers.UNITS,), digests[number][layers.UNITS], fitted=False)
            provenance = (own.provenance or provenance)._replace(fitted_cuts=is_seen)
            # A person's note and time are theirs, and say nothing of the system.
            bare = own._replace(anonymous=False, note=None, seconds=None, sentence_sizes=None)
            yield _Job(
                bare._replace(orderer=name, kind=SYSTEM, provenance=provenance),
                [] if own.is_failure or own.has_ties else [units[each] for each in own.units],
                [each.sentence_sizes for each in references if each.sentence_sizes and each.units == own.units],
            )


@layout(StoredGroupings)
def _tables(finding: StoredGroupings) -> Document:
    document = summary(finding, "orderer", "source", "metric", "texts", "orderings", "ungrouped", "judged", "accuracy")
    document.signature = finding.signature
    document.advise("`evaluate` scores them, and `show` marks the cuts.")
    sentences = [
        f"{'Would store' if finding.dry_run else 'Stored'} {count(finding.orderings, 'ordering')} by {finding.source}, "
        f"cut into sentences by {finding.metric}, as the system {finding.orderer}."
    ]
    if finding.ungrouped:
        sentences.append(f"Failures and orderings with ties are left uncut: {finding.ungrouped:,}.")
    if finding.accuracy is not None:
        sentences.append(
            f"Of the {finding.judged:,} with several units in a reference's order, {unit(finding.accuracy)} have the "
            "cuts of such a reference too."
        )
    return document.conclude(finding, " ".join(sentences))
