"""`list`: the corpora of a database, and their sizes."""

from dataclasses import dataclass

from corpusdb.command.declaration import Section, command
from corpusdb.command.result import Result, layout
from corpusdb.command.workspace import Workspace
from corpusdb.render.document import Column, Document, Record
from corpusdb.render.phrases import whole
from corpusdb.store import corpora


@dataclass(frozen=True)
class Sizes:
    """`shortest`, `median` and `longest` are in units; `human` and `system` count orderings."""

    corpus: str
    texts: int
    units: int
    shortest: int | None
    median: float | None
    longest: int | None
    annotated: int
    human: int
    system: int
    synthetic: bool


@dataclass(frozen=True)
class Listed(Result):
    corpora: list[Sizes]


@command(Section.UPKEEP)
def list_(workspace: Workspace) -> Listed:
    """List the corpora and their sizes.

    Example:
        >>> [each.corpus for each in db.list().corpora]
        ['demo']
    """
    with workspace.store.reading() as session:
        return Listed([Sizes(**sizes) for sizes in corpora.sizes_of_all(session)])


def length_in_words(sizes: Record) -> str:
    if sizes["shortest"] == sizes["longest"]:
        return str(sizes["longest"] or "")
    return f"{sizes['shortest']} to {sizes['longest']}"


@layout(Listed)
def _table(finding: Listed) -> Document:
    document = Document()
    document.table(
        "corpora",
        "",
        finding.corpora,
        Column("Corpus", None, lambda sizes: sizes["corpus"] + (" (synthetic)" if sizes["synthetic"] else ""), "w"),
        Column("Texts", "texts", whole),
        Column("Units", "units", whole),
        Column("Length", None, length_in_words),
        Column("Human orderings", "human", whole),
        Column("Systems'", "system", whole),
    )
    if not finding.corpora:
        document.advise("Add a corpus with `corpusdb ingest`.")
    return document.close(finding, None if finding.corpora else "There is no corpus yet.")
