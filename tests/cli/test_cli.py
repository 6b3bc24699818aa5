"""The command line as a process: its streams, exit codes and imports."""

import json
import os
import subprocess
import sys

import click
import pytest

import corpusdb
from corpusdb.cli import cli

from helpers import COMMAND, ROOT, put, spawn


@pytest.mark.slow
def test_the_demo_prints_both_studies_in_80_columns_and_leaves_nothing(run):
    shown = run("demo").stdout
    said = " ".join(shown.split())
    assert all(words in said for words in ("synthetic", "Winner", "F(5,75)", "E3 stands alone", "reconstruction"))
    assert max(map(len, shown.splitlines())) <= 80 and shown.count("Signature:") == 2
    assert not os.listdir()


def test_the_demo_corpus_is_what_its_script_makes():
    made = subprocess.run([sys.executable, ROOT / "data/make_demo.py"], capture_output=True, text=True, check=True)
    assert made.stdout == (ROOT / "data/demo.jsonl").read_text()


@pytest.mark.slow
@pytest.mark.parametrize("arguments", [["--help"], ["list"], ["compare", "demo"]])
def test_quick_commands_load_no_heavy_library(demo, arguments):
    done = spawn(*arguments, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert done.returncode == 0 and "duckdb" in loaded
    assert not loaded & {"numba", "sqlalchemy", "matplotlib"}
    assert not loaded & {"statsmodels", "scipy", "pandas"} or arguments[0] == "compare"  # which tests its pairs


@pytest.mark.slow
def test_a_command_leaves_the_process_as_it_is(demo):
    script = """if True:
        import atexit, gc, logging, corpusdb.cli
        def settings():
            return gc.isenabled(), gc.get_threshold(), logging.root.manager.disable
        def listed(db, real=corpusdb.Database.list):
            import pandas
            assert settings() == before
            return real(db)
        before, corpusdb.Database.list = settings(), listed
        atexit.register(print, "left in order")
        corpusdb.cli.main()"""
    assert subprocess.check_output([sys.executable, "-c", script, "list"], text=True).endswith("left in order\n")


def test_no_command_drops_one_of_two_values(run):
    for name, command in cli.commands.items():
        for option in command.params:
            if isinstance(option, click.Option) and not (option.multiple or option.is_flag):
                flag = option.opts[0]
                assert f"{flag} is given 2 times" in run(name, flag, "1", f"{flag}=2", code=2).stderr


def test_version_and_completion():
    assert spawn("--version").stdout == f"corpusdb {corpusdb.__version__}\n"
    assert f"version: {corpusdb.__version__}\n" in (ROOT / "CITATION.cff").read_text()
    assert "_CORPUSDB_COMPLETE" in spawn("completion", "zsh").stdout
    asking = {"_CORPUSDB_COMPLETE": "bash_complete", "COMP_WORDS": "corpusdb agr", "COMP_CWORD": "1"}
    assert spawn(env=os.environ | asking).stdout == "plain,agreement\n"


def test_a_closed_pipe_ends_quietly(demo):
    with subprocess.Popen(
        [*COMMAND, "sql", "FROM range(50000)"], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == b""


@pytest.mark.slow
@pytest.mark.parametrize(("variables", "coloured"), [({}, True), ({"NO_COLOR": "1"}, False)])
def test_no_color(demo, variables, coloured):
    pty = pytest.importorskip("pty")
    ours, theirs = pty.openpty()
    command = [*COMMAND, "show", "demo", "cup", "--metric", "M.NOCB"]
    subprocess.run(command, stdout=theirs, env=os.environ | {"TERM": "xterm"} | variables, check=True, timeout=200)
    os.close(theirs)
    with open(ours, "rb") as screen:
        assert (b"36m" in screen.read1()) == coloured


def test_the_database_comes_from_the_option_then_the_environment(demo, run, monkeypatch):
    monkeypatch.setenv("CORPUSDB_DB", "elsewhere.duckdb")
    assert "no database at elsewhere.duckdb" in run("list", code=1).stderr
    assert json.loads(run("list", "--db", demo.path, "--format", "json").stdout)["corpora"][0]["synthetic"]


def test_output_follows_the_files_name_and_is_whole_or_absent(demo, run):
    assert run("compare", "demo", "--output", "rates.json").stdout == ""
    assert json.loads((demo.path.parent / "rates.json").read_text()) == demo.compare("demo").to_dict()
    old = put("old.parquet", "kept")
    run("sql", "SELECT if(range > 300000, error('late'), 1) FROM range(400000)", "--output", old, code=1)
    run("compare", "demo", "--output", "x.csv", "--table", "nonsense", code=1)
    assert old.read_text() == "kept" and sorted(os.listdir()) == ["corpus.duckdb", "old.parquet", "rates.json"]


@pytest.mark.parametrize(
    "command",
    [
        "compare demo --output",
        "sql FROM(VALUES(1)) --format parquet --output",
        "export demo --output",
        "report demo --output",
        "metrics M.KP --export",
    ],
)
def test_output_never_overwrites_the_database(demo, run, command):
    os.symlink(demo.path, "link")
    os.link(demo.path, "hard")
    before = demo.path.read_bytes()
    for name in ("./corpus.duckdb", "link", "hard", "corpus.duckdb.wal"):
        assert "never overwrites" in run(*command.split(), name, code=1).stderr
    assert demo.path.read_bytes() == before


@pytest.mark.parametrize(
    "arguments",
    [
        "compare",
        "nonsense",
        "sql --formt",
        "order demo",
        "order demo cup --all",
        "export demo --blank",
        "list --output x.parquet",
    ],
)
def test_wrong_usage_exits_with_2(demo, run, arguments):
    assert "Error" in run(*arguments.split(), code=2).stderr


@pytest.mark.slow
def test_kernels_run_where_no_cache_can_be_written(tmp_path):
    put(
        "own.py", "from corpusdb.search.kernels.jit import kernel\n@kernel('(i8,)')\ndef double(x):\n    return 2 * x\n"
    )
    blocked = str(put("__pycache__", "a file, where a folder is wanted").resolve())
    environment = os.environ | {"HOME": blocked, "XDG_CACHE_HOME": blocked, "NUMBA_CACHE_DIR": blocked}
    script = "import own; print(own.double(21), own.double.compiled().stats.cache_path)"
    assert subprocess.check_output([sys.executable, "-c", script], env=environment, text=True) == "42 None\n"


@pytest.mark.slow
def test_compiling_is_announced_once(tmp_path):
    put(
        "own.py",
        "from corpusdb.search.kernels.jit import kernel\n@kernel('(i8,)', '(f8,)')\ndef same(x):\n    return x\n",
    )
    script = "from corpusdb.search import loading; import own; loading.announce_to(print); own.same(1)"
    outputs = [subprocess.check_output([sys.executable, "-c", script], text=True) for _ in range(2)]
    assert [output.count("Compiling") for output in outputs] == [1, 0]
