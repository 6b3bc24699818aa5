"""`compare` and `agreement` on the bundled, synthetic corpus."""

from collections.abc import Sequence
from dataclasses import dataclass

from corpusdb.command.declaration import Section, command, run
from corpusdb.command.result import Result, layout
from corpusdb.command.workspace import Workspace
from corpusdb.errors import InputError
from corpusdb.files import bundled
from corpusdb.render.document import Block, Document, Heading, Paragraph, Record
from corpusdb.services.corpus.ingest.command import ingest
from corpusdb.services.studies.agreement.command import agreement
from corpusdb.services.studies.agreement.result import Agreement
from corpusdb.services.studies.compare.command import compare
from corpusdb.services.studies.compare.rates import Comparison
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
    first, second = finding.compare._whole, finding.agreement._whole
    blocks: list[Block] = [
        Paragraph("16 made-up museum labels of six facts each, put in order by four simulated experts.")
    ]
    for part in (first, second):
        own = [block for block in part.blocks if part is second or block not in second.blocks]  # a note is said once
        blocks += [Heading(part.title), *own, Paragraph(f"Signature: {part.signature}", "note")]
    signed: dict[str, Sequence[Record]] = {
        name: [{**record, "signature": part.signature} for record in records]
        for part in (first, second)
        for name, records in part.data.items()
    }
    return Document("corpusdb on a synthetic corpus", None, blocks, signed)
