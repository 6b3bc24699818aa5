"""`show`: a corpus's profile, or one text explained."""

from typing import Any, Unpack, overload

from corpusdb.command.declaration import Field, Section
from corpusdb.command.workspace import Workspace
from corpusdb.errors import UsageError
from corpusdb.services.studies.shared.runner import study
from corpusdb.services.studies.show.explain import Explained, explain
from corpusdb.services.studies.show.profile import Profile, profile
from corpusdb.settings import OPTIONS, Names, Settings, Specs, StudyOptions, flags_given


class ShowOptions(StudyOptions, total=False):
    metrics: Specs
    start: str
    where: str | None
    cluster: Names
    exact_up_to: int
    effort: float
    samples: int
    seed: int


@overload
def show(
    db: Any, /, corpus: str, text: None = None, *, by: str | None = None, **options: Unpack[ShowOptions]
) -> Profile: ...


@overload
def show(
    db: Any, /, corpus: str, text: str, *, orderer: str | None = None, **options: Unpack[ShowOptions]
) -> Explained: ...


@study(Section.EVERYDAY)
def show(
    workspace: Workspace,
    corpus: str,
    text: str | None = None,
    *,
    orderer: str | None = None,
    by: Field = None,
    **options: Unpack[ShowOptions],
) -> Profile | Explained:
    """What is in a corpus, or why does one text score as it does?

    With `text`, one ordering of it is explained step by step under each metric. As HTML, that is a page on which
    the entities are marked.

    Args:
        text: The id of the text to explain.
        orderer: Whose ordering of `text` to explain. By default, the first reference's.
        by: For a profile, count the references' transitions for each value of this field, and test between them.

    Example:
        >>> db.show("demo", "amphora", orderer="E1", metrics="M.BFP").metrics[0].rate
    """
    if by is None and flags_given(options, ["cluster"]):
        raise UsageError("--cluster is for the tests of --by. Give both, or neither.")
    if text is None:
        if orderer or flags_given(options, [name for name in OPTIONS if name not in ("where", "cluster")]):
            raise UsageError("These options explain one text. Give its id after the corpus.")
        return profile(workspace, corpus, Settings(**options), by)

    if by is not None:
        raise UsageError("--by groups the texts of a corpus. Leave out the text's id.")
    return explain(workspace, corpus, text, Settings(**options), orderer=orderer)
