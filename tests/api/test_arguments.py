"""Every public function refuses what it cannot use with our own error, and takes NumPy's numbers."""

import inspect

import numpy as np
import pytest

import corpusdb
from corpusdb.cli import cli
from corpusdb.settings import Options

from helpers import TORC


def public(db):
    owners = [db, db.list()]
    found = {name: getattr(corpusdb, name) for name in corpusdb.__all__}
    for owner in owners:
        methods = inspect.getmembers(type(owner), inspect.isfunction)
        found |= {f"{type(owner).__name__}.{name}": getattr(owner, name) for name, _ in methods if name[0] != "_"}
    return {name: function for name, function in found.items() if inspect.isroutine(function)}


def refusal(function, /, *arguments, **keywords):
    try:
        function(*arguments, **keywords)
    except Exception as error:
        return str(error) if isinstance(error, corpusdb.UsageError) and isinstance(error, TypeError) else ""
    return ""


@pytest.mark.slow
def test_every_public_function_refuses_unknown_keywords_and_wrong_types(demo):
    unchecked = []
    for name, function in public(demo).items():
        if "has no argument 'nonsense'" not in refusal(function, nonsense=1):
            unchecked.append(name)
            continue
        parameters = [p for p in inspect.signature(function).parameters.values() if p.kind != p.VAR_KEYWORD]
        required = {p.name: "x" for p in parameters if p.default is p.empty}
        for parameter in parameters:
            given = {parameter.name: object()} | {key: "x" for key in required if key != parameter.name}
            if "<object object" not in refusal(function, **given):
                unchecked.append(f"{name}({parameter.name})")
    assert not unchecked, " ".join(unchecked)


@pytest.mark.slow
def test_a_method_takes_the_options_that_its_command_has(demo):
    """`order_all` is `order --all`."""
    for name, method in inspect.getmembers(demo, inspect.ismethod):
        parameters = inspect.signature(method).parameters
        if "options" in parameters:
            flags = {parameter.name for parameter in cli.commands[name.removesuffix("_all")].params}
            taken = {key for key in Options.__annotations__ if "no effect" not in refusal(method, **{key: object()})}
            assert taken <= flags, name


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda db: db.order("demo", "cup", samples=10), "`samples` has no effect on order"),
        (lambda db: db.fit("demo", "mine", metrics="M.KP"), "`metrics` has no effect on fit"),
        (lambda db: db.compare("demo", metric="M.KP"), "Did you mean 'metrics'"),
        (lambda db: db.compare("demo", metrics=[1]), "`metrics` is"),
        (lambda db: db.compare("demo", seed=True), "Give a whole number"),
        (lambda db: db.remove("demo", yes="no"), "Give True or False"),
        (lambda db: db.remove(), "missing a required argument"),
    ],
)
def test_the_message_names_the_argument(demo, call, message):
    assert message in refusal(call, demo)


@pytest.mark.slow
def test_numpy_values_sets_and_generators_are_taken(demo):
    plain = corpusdb.classify(TORC, exact_up_to=0, samples=100, seed=3)
    assert corpusdb.classify(TORC, exact_up_to=np.int8(0), samples=np.int64(100), seed=np.uint32(3)) == plain
    for names in ({"E1"}, np.array(["E1"]), (name for name in ["E1"]), np.str_("E1")):
        assert demo.remove("demo", orderers=names, dry_run=np.True_).orderings == 16
