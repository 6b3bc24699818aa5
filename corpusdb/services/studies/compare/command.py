"""The command, its options and its tasks."""

from typing import Annotated, Any, Literal, Unpack, overload

from corpusdb.arguments import Flag
from corpusdb.command.declaration import Field, Section
from corpusdb.command.workspace import Workspace
from corpusdb.errors import UsageError
from corpusdb.model import FIXED, FREE
from corpusdb.services.studies.compare.insertion import Insertion, insertion
from corpusdb.services.studies.compare.rates import Comparison, compare_rates
from corpusdb.services.studies.shared.groups.by_field import Grouped
from corpusdb.services.studies.shared.runner import study
from corpusdb.settings import TASKS, Names, ScoringOptions, Settings, check_choice, flags_given
from corpusdb.words import listing


class CompareOptions(ScoringOptions, total=False):
    cluster: Names
    samples: int
    precision: float | None


class _AnyTask(CompareOptions, total=False):
    """The keywords that do not decide the type of the result."""

    all_pairs: bool
    against: str | None


@overload
def compare(
    db: Any, /, corpus: str, *, task: Literal["insertion"], by: None = None, **options: Unpack[_AnyTask]
) -> Insertion: ...


@overload
def compare(
    db: Any, /, corpus: str, *, task: str = "classification", by: None = None, **options: Unpack[_AnyTask]
) -> Comparison: ...


@overload
def compare(
    db: Any, /, corpus: str, *, task: str = "classification", by: str, **options: Unpack[_AnyTask]
) -> Grouped: ...


@study(Section.EVERYDAY)
def compare(
    workspace: Workspace,
    corpus: str,
    *,
    all_pairs: bool = False,
    against: Annotated[str | None, Flag(metavar="CORPUS")] = None,
    task: Annotated[str, Flag(choices=TASKS)] = "classification",
    by: Field = None,
    **options: Unpack[CompareOptions],
) -> Comparison | Insertion | Grouped:
    """Which metric best explains the order of the sentences?

    It gives each metric's classification rate, with sign tests between the metrics. The default metrics are
    M.NOCB, M.CHEAP, M.KP and M.BFP. Plain text gets those that it supports.

    Args:
        all_pairs: Test every two metrics, and not each against the first.
        against: Test each metric against itself on this corpus, which has the same text ids.
        task: The default is "classification". "discrimination" gives the share of orderings that score worse, and
            "insertion" how often a unit is put back in its place. Both have a free start.
        by: Run the study for each value of this field, and test between those groups.

    Example:
        >>> result = db.compare("demo", metrics=["M.NOCB", "mine=2*nocb - shared"], where="units <= 10")
        >>> result.metrics[0].average_rate, result.sign_tests[0].winner
    """
    check_choice("task", task, TASKS)
    options.setdefault("start", FIXED if task == "classification" else FREE)
    if task == "insertion":
        unused = ("exact_up_to", "samples", "precision", "seed", "store_permutations", "scheduler")
        if flags := listing(flags_given(options, unused)):
            raise UsageError(f"{flags} would have no effect: --task insertion tries every place, on this machine.")
        return insertion(workspace, corpus, Settings(**options), all_pairs, against)
    return compare_rates(workspace, corpus, Settings(**options), all_pairs, against, task)
