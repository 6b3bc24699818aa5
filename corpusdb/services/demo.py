"""`compare` and `agreement` on the bundled, synthetic corpus."""

from dataclasses import dataclass

from corpusdb.command.declaration import Section, command, run
from corpusdb.command.result import Result, layout
from corpusdb.command.workspace import Workspace
from corpusdb.errors import InputError
from corpusdb.files import bundled
from corpusdb.render.document import Document, Heading, Paragraph
from corpusdb.services.corpus.ingest.command import ingest
from corpusdb.services.studies.agreement.command import agreement
from corpusdb.services.studies.agreement.result import Agreement
from corpusdb.services.studies.agreement.tables import agreement as agreement_tables
from corpusdb.services.studies.compare.command import compare
from corpusdb.services.studies.compare.rates import Comparison
from corpusdb.services.studies.compare.tables import comparison
from corpusdb.store import corpora

CORPUS = "demo"


@dataclass(frozen=True)
class Demo(Result):
    synthetic: bool
    compare: Comparison
    agreement: Agreement


@command(Section.EVERYDAY)
def demo(workspace: Workspace) -> Demo:
    """Ingest the synthetic corpus as `demo`, and run `compare` and `agreement` on it.

    Example:
        >>> print(corpusdb.connect("try.duckdb").demo())
    """
    if workspace.store.exists():
        with workspace.store.reading() as session:
            if (corpus := corpora.find(session, CORPUS)) and not corpora.is_synthetic(session, corpus):
                raise InputError(f"This database has a corpus of your own named {CORPUS}. Give another --db, or none.")
    run(ingest, workspace, bundled("data") / "demo.jsonl", CORPUS)
    return Demo(True, run(compare, workspace, CORPUS), run(agreement, workspace, CORPUS))


@layout(Demo)
def _both(finding: Demo) -> Document:
    first, second = comparison(finding.compare), agreement_tables(finding.agreement)
    blocks = [
        Paragraph("16 made-up museum labels of six facts each, put in order by four simulated experts."),
        Heading(first.title),
        *first.blocks,
        Paragraph(f"Signature: {first.signature}"),
        Heading(second.title),
        *second.blocks,
    ]
    signed = {
        name: [{**record, "signature": part.signature} for record in records]
        for part in (first, second)
        for name, records in part.data.items()
    }
    return Document(
        "corpusdb on a synthetic corpus", None, [*blocks, Paragraph(f"Signature: {second.signature}")], signed
    )
