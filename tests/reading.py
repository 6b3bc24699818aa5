"""Reading files as `ingest` does, but into no database, which is a hundred times quicker."""

from pathlib import Path

from corpusdb.formats.intake import Intake, ReadOptions
from corpusdb.formats.reading import read_files, refuse_repeats
from corpusdb.services.corpus.merging import Merge, StoredCorpus

from helpers import ROOT

CASES = ROOT / "tests" / "cases"


def merged(*files, kind=None, skip_bad=False, split=None, **options):
    intake = Intake({"split": split} if split else {}, skip_bad, options=ReadOptions(**options))
    read_files(list(map(Path, files)), intake, None, lambda: None)
    refuse_repeats(intake)
    return Merge(intake, StoredCorpus(), kind, update=False, replace=False)


def texts(merge):
    return {text.id: text for text, _ in merge.changes.texts}


def sentences(merge):
    return {text.id: [unit.sentence for unit in text.units] for text, _ in merge.changes.texts}


def orders(merge):
    """Each orderer's units as one string, or None for a failure."""
    return {o.orderer: "".join(o.units) if o.valid else None for o in merge.changes.orderings}
