"""The errors that corpusdb raises on purpose. Each message gives a cause and a remedy."""

from collections.abc import Callable


class CorpusDBError(Exception):
    """The root of all of corpusdb's errors."""

    def reword(self, change: Callable[[str], str]) -> None:
        """Change the message, which is the first argument."""
        self.args = (change(self.args[0]), *self.args[1:])


class InputError(CorpusDBError):
    """A file, a formula or a query is wrong. `file` and `line` say where, when that is known."""

    def __init__(self, problem: str, file: str | None = None, line: int | None = None) -> None:
        super().__init__(problem, file, line)
        self.file, self.line = file, line

    @property
    def problem(self) -> str:
        return self.args[0]

    def __str__(self) -> str:
        if self.file is None:
            return self.problem
        where = self.file if self.line is None else f"{self.file}, line {self.line}"
        return f"{where}: {self.problem}"


class UsageError(CorpusDBError):
    """An option has a value that it cannot take, or two options contradict each other."""


class ArgumentError(UsageError, TypeError):
    """A function was given a value of the wrong type, or a keyword that it does not take."""


class NotFoundError(CorpusDBError):
    """A corpus, text, orderer, metric or query of that name does not exist."""


class DatabaseError(CorpusDBError):
    """The database is missing, damaged, foreign, newer, busy or cannot be written."""


class LimitError(CorpusDBError):
    """A computation does not fit in the memory or in the numbers available."""
