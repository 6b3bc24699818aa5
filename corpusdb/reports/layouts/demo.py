"""`compare` and `agreement` in one document."""

from corpusdb.command.result import layout
from corpusdb.render.document import Document, Heading, Paragraph
from corpusdb.services.studies.agreement.tables import agreement
from corpusdb.services.studies.compare.tables import comparison
from corpusdb.services.studies.demo import Demo


@layout(Demo)
def demo(finding: Demo) -> Document:
    first, second = comparison(finding.compare), agreement(finding.agreement)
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
