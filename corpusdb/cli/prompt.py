"""The SQL prompt. The database is open only while a query runs, so a prompt left open blocks nobody."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from prompt_toolkit import PromptSession
from prompt_toolkit.completion import WordCompleter
from prompt_toolkit.filters import Condition
from prompt_toolkit.history import FileHistory, History, InMemoryHistory

from corpusdb.cli.command import TerminalMonitor
from corpusdb.database import Database
from corpusdb.errors import CorpusDBError
from corpusdb.store import catalogue

_LEAVE = ("exit", "quit", ".exit", ".quit", "\\q")


def _history() -> History:
    with suppress(OSError, RuntimeError):
        path = Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local" / "state") / "corpusdb" / "sql_history"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(0o600)
        return FileHistory(str(path))
    return InMemoryHistory()


def converse(db: Database, answer: Callable[[str], None]) -> None:
    tell = TerminalMonitor().tell
    words = sorted((row["word"] for row in db.sql(catalogue.VOCABULARY).rows), key=str.isupper)
    tell(f"Views: {', '.join(row['view_name'] for row in db.sql(catalogue.VIEWS).rows)}.")
    tell("End a query with ; and Enter. Tab completes, DESCRIBE shows columns, Ctrl-D leaves.")

    def is_unfinished() -> bool:
        typed = session.default_buffer.text.strip()
        return bool(typed) and not typed.endswith(";") and typed.lower() not in _LEAVE

    session: PromptSession[str] = PromptSession(
        "sql> ",
        history=_history(),
        completer=WordCompleter(words, ignore_case=True),
        complete_while_typing=False,
        multiline=Condition(is_unfinished),
        prompt_continuation="...> ",
    )
    while True:
        try:
            typed = session.prompt().strip()
            if typed.rstrip("; ").lower() in _LEAVE:
                return
            if typed:
                answer(typed)
        except EOFError:
            return
        except KeyboardInterrupt:
            continue
        except CorpusDBError as error:
            tell(f"Error: {error}")
