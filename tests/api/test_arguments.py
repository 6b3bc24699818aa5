"""Every public function refuses what it cannot use with our own error, and takes NumPy's numbers."""

import inspect
import pydoc

import numpy as np
import pytest

import corpusdb
from corpusdb.cli import cli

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
        required = {p.name: len if p.name == "function" else "x" for p in parameters if p.default is p.empty}
        for parameter in parameters:
            given = required | {parameter.name: object()}
            if "<object object" not in refusal(function, **given):
                unchecked.append(f"{name}({parameter.name})")
    assert not unchecked, " ".join(unchecked)


def test_help_shows_each_option_that_the_command_has_with_its_type_and_default(db):
    for name in ("compare", "agreement", "fit", "correlate"):
        flags = {parameter.name for parameter in cli.commands[name].params} - {"db", "format_out", "output", "table"}
        assert set(inspect.signature(getattr(db, name)).parameters) == flags
    assert "seed: int = 0" in pydoc.render_doc(db.compare, renderer=pydoc.plaintext)


def test_an_error_names_keywords_in_python_and_flags_on_the_command_line(demo, run):
    with pytest.raises(corpusdb.UsageError, match=r"^`exact_up_to` is 30\."):
        demo.compare("demo", exact_up_to=30)
    assert "--exact-up-to is 30." in run("compare", "demo", "--exact-up-to", 30, code=2).stderr
    with pytest.raises(corpusdb.CorpusDBError, match="`yes=True`"):
        demo.remove("demo")
    with pytest.raises(corpusdb.InputError, match=r'`missing=-99`.*`missing="none"`'):
        demo.ingest([{"text": "cup", "rater": n, "rating": rating} for n, rating in enumerate([1, 2, 3, -99])], "demo")
    with pytest.raises(corpusdb.NotFoundError, match="'a --yes b'"):
        demo.compare("a --yes b")


def test_a_long_result_prints_its_first_rows_and_renders_them_all(demo):
    result = demo.sql("SELECT 'row' || range AS n FROM range(3000)")
    assert "row49" in repr(result) and "row50" not in repr(result) and "first 50 rows of 3,000" in repr(result)
    assert "row2999" in result.render()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda db: db.order("demo", "cup", samples=10), "`samples` has no effect on order"),
        (lambda db: db.fit("demo", "mine", metrics="M.KP"), "`metrics` has no effect on fit"),
        (lambda db: db.compare("demo", metric="M.KP"), "Did you mean 'metrics'"),
        (lambda db: db.compare("demo", metrics=[1]), "`metrics` is"),
        (lambda db: db.compare("demo", seed=True), "Give a valid integer"),
        (lambda db: db.remove("demo", yes="no"), "Give a valid boolean"),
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
