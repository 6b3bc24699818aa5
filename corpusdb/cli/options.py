"""The options that commands share."""

from collections.abc import Callable
from typing import Any

import click

from corpusdb.model import FIXED, FREE
from corpusdb.settings import Settings

Decorator = Callable[[Any], Any]


def _count_or_all(_context: click.Context, _option: click.Parameter, value: str | None) -> int | str | None:
    return int(value) if value and value.isdecimal() else value


def _number(flag: str, meaning: str) -> Decorator:
    default = getattr(Settings, flag[2:].replace("-", "_"))
    return click.option(
        flag, type=int, metavar="N", help=f"{meaning}  [default: {'all cores' if default is None else default}]"
    )


_SCORING: dict[str, Decorator] = {
    "metrics": click.option(
        "--metric",
        "metrics",
        multiple=True,
        metavar="NAME",
        help="A metric's name, a formula, 'NAME=FORMULA', @FILE or all. Repeatable.",
    ),
    "start": click.option(
        "--start", type=click.Choice([FIXED, FREE]), help="Whether the first unit stays first.  [default: fixed]"
    ),
    "orderers": click.option(
        "--orderer", "orderers", multiple=True, metavar="NAME", help="Take this orderer as a reference. Repeatable."
    ),
    "without": click.option("--without", multiple=True, metavar="NAME", help="Leave this orderer out. Repeatable."),
    "where": click.option(
        "--where", metavar="SQL", help="Only the texts for which this holds, such as \"genre = 'bio' and units <= 10\"."
    ),
    "exact_up_to": _number("--exact-up-to", "Search texts of up to N units exactly; at most 21."),
    "samples": _number("--samples", "Samples of each longer text."),
    "precision": click.option(
        "--precision", type=float, metavar="P", help="Refine sampled rates to this relative standard error."
    ),
    "seed": _number("--seed", "The seed of everything random."),
    "random_orders": click.option(
        "--random-orders",
        metavar="N|all",
        callback=_count_or_all,
        help="The random baseline's orderings per text.  [default: 10]",
    ),
    "store_permutations": _number("--store-permutations", "Store every ordering's score for texts of up to N units."),
    "jobs": _number("--jobs", "Texts to work on at once."),
    "scheduler": click.option("--scheduler", metavar="ADDRESS", help="Send the work to this Dask scheduler."),
}


def scoring(*only: str, but: tuple[str, ...] = ()) -> Decorator:
    """The scoring options: all, `only` some, or all `but` some."""

    def decorate(command: Any) -> Any:
        for name in reversed(only or tuple(_SCORING)):
            command = command if name in but else _SCORING[name](command)
        return command

    return decorate


corpus = click.argument("corpus")
by = click.option("--by", metavar="FIELD", help="For each value of this field of the texts, side by side.")
yes = click.option("--yes", is_flag=True, help="Go on even if human orderings would be lost.")
keep_stand_alone = click.option("--keep-stand-alone", is_flag=True, help="Keep stand-alone experts in the last step.")
export = click.option(
    "--export", type=click.Path(), metavar="FILE", help="Write the metric to a file, for use as --metric @FILE."
)
database = click.option(
    "--db",
    type=click.Path(readable=False),
    metavar="FILE",
    help="The database.  [default: $CORPUSDB_DB, else corpus.duckdb]",
)
