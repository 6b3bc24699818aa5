"""Reading one input file: unpacking it, checking its size, and decoding its text."""

import gzip
import io
import json
import re
import zlib
from functools import cached_property
from pathlib import Path
from typing import BinaryIO, NamedTuple, cast

from corpusdb.errors import InputError, UsageError
from corpusdb.files import is_database
from corpusdb.formats import limits
from corpusdb.words import quoted

_CHUNK = 1 << 20
_GZIP, _ZIP, _PARQUET, _OLD_OFFICE = b"\x1f\x8b", b"PK\x03\x04", b"PAR1\x15", b"\xd0\xcf\x11\xe0"
_JSON_ARRAY = re.compile(r"\ufeff?\s*\[\s*\{")  # programs write one on a single line, however long
_BINARY = "this is a binary file, or text in another encoding. Leave it out, or name its encoding with --encoding."


class Doubt(NamedTuple):
    """A warning about the input. Of the warnings with the same `kind`, the user sees the first and their number."""

    kind: str
    message: str
    file: str
    line: int | None = None


class Source:
    """`name` is the path as messages show it; `file_id` is the id of a text that has none of its own.

    `doubts` collects the warnings that arise while the file is decoded and cut into cells.
    """

    def __init__(self, name: str, data: bytes, encoding: str | None = None) -> None:
        self.name, self.data, self.encoding = name, data, encoding
        self.file_id = Path(name).name.removesuffix(".gz")
        self.suffix = Path(self.file_id).suffix.lower()
        self.is_zip = data.startswith(_ZIP)
        self.is_parquet = data.startswith(_PARQUET)
        self.doubts: list[Doubt] = []

    @classmethod
    def open(cls, path: Path, encoding: str | None = None) -> "Source":
        name = str(path).encode(errors="replace").decode()
        if is_database(path):  # closing a handle on it would drop this process's lock
            raise InputError("this is a database, not a file to read. To copy a corpus, `export` it first.", name)
        try:
            with path.open("rb") as file:
                is_packed = file.peek(2).startswith(_GZIP)
                data = _read_within_limit(cast(BinaryIO, gzip.GzipFile(fileobj=file)) if is_packed else file, name)
        except (EOFError, gzip.BadGzipFile, zlib.error):
            raise InputError("the gzip data is truncated or damaged. Copy the file again.", name) from None
        except OSError as error:
            raise InputError(f"cannot be read ({error.strerror}). Check the path and permissions.", name) from None
        if data.startswith(_OLD_OFFICE):
            raise InputError("this is an old or encrypted Office file. Save it as xlsx, CSV or plain text.", name)
        return cls(name, data, encoding)

    def text_id(self, number: int, is_numbered: bool) -> str:
        return numbered_id(self.file_id, number, is_numbered)

    def error(self, problem: str, line: int | None = None) -> InputError:
        return InputError(problem, self.name, line)

    def warn(self, kind: str, message: str, line: int | None = None) -> None:
        self.doubts.append(Doubt(kind, message, self.name, line))

    def head(self) -> list[str]:
        """The first lines that are not blank: enough to tell the format."""
        return [line for line in _split_lines(self.text()[:_CHUNK]) if line.strip()]

    def text(self) -> str:
        return self._text

    def lines(self) -> list[str]:
        return _split_lines(self.text())

    def filled_lines(self) -> list[tuple[int, str]]:
        """The lines that are not blank, each after its number."""
        return [(number, line) for number, line in enumerate(self.lines(), 1) if line.strip()]

    def line_at(self, offset: int) -> int:
        """The number of the line that holds this character of the text."""
        return _line_count(self.text()[:offset])

    @cached_property
    def _text(self) -> str:
        text = self._decode_as(self.encoding) if self.encoding else self._decode()
        self.data = b""  # no reader of text needs both
        if "\0" in text:
            raise self.error(_BINARY, _line_count(text[: text.index("\0")]))
        if _may_have_long_line(text) and not _JSON_ARRAY.match(text):
            for number, line in enumerate(_split_lines(text), 1):
                if len(line) > limits.LINE_BYTES:
                    problem = f"the line is longer than the limit of {limits.LINE_BYTES >> 20} MB."
                    remedy = "If it is one JSON object, read it with --query." if line.startswith("{") else ""
                    raise self.error(f"{problem} Check the line breaks. {remedy}".strip(), number)
        return text.removeprefix("\ufeff").rstrip("\x1a")  # a byte-order mark, and DOS's end of file

    def _decode(self) -> str:
        """Unicode if the bytes allow it, and otherwise Windows-1252, which is said, since most bytes pass for it."""
        try:
            return self.data.decode(json.detect_encoding(self.data))  # UTF-8, 16 or 32, by the first bytes
        except UnicodeDecodeError:
            text = self.data.decode("cp1252", "replace")
        if "\ufffd" in text:
            raise self.error(_BINARY, _line_count(text[: text.index("\ufffd")]))
        # A wrong encoding is easiest to see in the word with the most letters outside ASCII.
        words = (word for line in _split_lines(text) if not line.isascii() for word in re.split(r"[ \t,;|]", line))
        word = max(words, key=lambda word: len(word.encode()) - len(word), default="")
        problem = f"this file is not Unicode, and was read as Windows-1252, which gives {quoted(word)}."
        remedy = "If that is garbled, name the file's encoding, as in --encoding mac-roman."
        self.warn("encoding", f"{problem} {remedy}", _line_count(text[: text.index(word)]))
        return text

    def _decode_as(self, encoding: str) -> str:
        try:
            text = self.data.decode(encoding)
            text.encode()  # some encodings, such as UTF-7, can spell half a character
            return text
        except UnicodeEncodeError as error:
            problem = f"read as {encoding}, this line holds half a character. Check --encoding."
            raise self.error(problem, _line_count(error.object[: error.start])) from None
        except UnicodeDecodeError as error:
            line = _line_count(self.data[: error.start].decode(encoding, "replace"))
            problem = f"the byte {error.object[error.start]:#04x} is not {encoding} here. Check --encoding."
            raise self.error(problem, line) from None
        except (LookupError, ValueError):
            examples = "utf-8, mac-roman, cp1250, cp1251, shift-jis or gb18030"
            raise UsageError(f"--encoding {quoted(encoding)} is not an encoding. Name one like {examples}.") from None


def numbered_id(file_id: str, number: int, is_numbered: bool) -> str:
    """The id of a text that has none. A file's only text needs no number."""
    return f"{file_id}:{number}" if is_numbered else file_id


def _split_lines(text: str) -> list[str]:
    """Lines as an editor counts them. `str.splitlines` would also break at characters inside sentences."""
    return (re.sub(r"\r\r?\n|\r", "\n", text) if "\r" in text else text).split("\n")


def _may_have_long_line(text: str) -> bool:
    """A line that is over the limit covers a whole stretch of half that length."""
    half = limits.LINE_BYTES // 2
    return any(text.find("\n", start, start + half) < 0 for start in range(0, len(text) - half + 1, half))


def _line_count(text: str) -> int:
    return len(_split_lines(text))


def _read_within_limit(file: BinaryIO, name: str) -> bytes:
    data = io.BytesIO()
    while data.write(file.read(_CHUNK)):
        if data.tell() > limits.FILE_BYTES:
            raise too_large(name)
    return data.getvalue()


def too_large(name: str) -> InputError:
    return InputError(f"it holds more than the limit of {limits.FILE_BYTES >> 20} MB. Split the file.", name)
