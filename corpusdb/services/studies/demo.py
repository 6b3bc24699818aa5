"""`compare` and `agreement` on the bundled, synthetic corpus."""

from dataclasses import dataclass

from corpusdb.command.declaration import run
from corpusdb.command.result import Result
from corpusdb.command.workspace import Workspace
from corpusdb.errors import InputError
from corpusdb.files import bundled
from corpusdb.services.corpus.ingest import ingest
from corpusdb.services.corpus.ingest_options import IngestOptions
from corpusdb.services.studies.agreement.command import Agreement, agreement
from corpusdb.services.studies.compare.command import compare
from corpusdb.services.studies.compare.rates import Comparison
from corpusdb.store import corpora

CORPUS = "demo"


@dataclass(frozen=True)
class Demo(Result):
    synthetic: bool
    compare: Comparison
    agreement: Agreement


def demo(workspace: Workspace) -> Demo:
    if workspace.store.exists():
        with workspace.store.reading() as session:
            if (corpus := corpora.find(session, CORPUS)) and not corpora.is_synthetic(session, corpus):
                raise InputError(f"This database has a corpus of your own named {CORPUS}. Give another --db, or none.")
    ingest(workspace, [bundled("data") / "demo.jsonl"], CORPUS, IngestOptions())
    return Demo(True, run(compare, workspace, CORPUS), run(agreement, workspace, CORPUS))
