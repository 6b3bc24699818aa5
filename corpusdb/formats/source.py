"""One input file: unpacked, held to the limits, and decoded."""

import codecs
import gzip
import re
import zlib
from pathlib import Path
from typing import BinaryIO, cast

from corpusdb.errors import InputError
from corpusdb.formats import limits

_CHUNK = 1 << 20
_BOMS = (
    (codecs.BOM_UTF32_LE, "utf-32"), (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"), (codecs.BOM_UTF16_BE, "utf-16"),
)  # fmt: skip
_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_UTF8_SEQUENCE = re.compile(rb"[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}")
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x19]")


class Source:
    """`name` is the path as messages show it; `file_id` is the id of a text that has none of its own."""

    def __init__(self, name: str, data: bytes) -> None:
        self.name, self.data = name, data
        self.file_id = Path(name).name.removesuffix(".gz")
        self.is_zip = data.startswith(_ZIP)
        self._encoding = _wide_encoding(data) or "utf-8-sig"

    @classmethod
    def open(cls, path: Path) -> "Source":
        name = str(path).encode(errors="replace").decode()
        try:
            with path.open("rb") as file:
                packed = file.peek(2).startswith(b"\x1f\x8b")
                return cls(name, _read(cast(BinaryIO, gzip.GzipFile(fileobj=file)) if packed else file, name))
        except (EOFError, gzip.BadGzipFile, zlib.error):
            raise InputError("the gzip data is truncated or damaged. Copy the file again.", name) from None
        except OSError as error:
            raise InputError(f"cannot be read ({error.strerror}). Check the path and permissions.", name) from None

    def error(self, problem: str, line: int | None = None) -> InputError:
        return InputError(problem, self.name, line)

    def head(self) -> list[str]:
        """The first lines that are not blank, decoded leniently: enough to tell the format."""
        return [line for line in _split(self.data[:_CHUNK].decode(self._encoding, "replace")) if line.strip()]

    def text(self) -> str:
        try:
            text = self.data.decode(self._encoding)
        except UnicodeDecodeError as error:
            line = len(_split(error.object[: error.start].decode(error.encoding, "replace")))
            wanted = self._encoding.removesuffix("-sig").upper()
            problem = f"the byte {error.object[error.start]:#04x} is not {wanted} here"
            raise self.error(f"{problem}. Save the file in the UTF-8 encoding.", line) from None
        if "\0" in text:
            raise _binary(self.name, len(_split(text[: text.index("\0")])))
        return text.rstrip("\x1a")

    def lines(self) -> list[str]:
        return _split(self.text())

    def windows_text(self) -> str | None:
        """The text as Windows-1252, if it is not Unicode and shows no sign of being damaged UTF-8."""
        try:
            self.data.decode(self._encoding)
        except UnicodeDecodeError:
            unicode = self._encoding != "utf-8-sig" or _UTF8_SEQUENCE.search(self.data)
            if not unicode and not set(self.data) & set(b"\x81\x8d\x8f\x90\x9d"):
                return self.data.decode("cp1252")
        return None


def _split(text: str) -> list[str]:
    """Lines as an editor counts them. `str.splitlines` would also break at characters inside sentences."""
    return (re.sub(r"\r\r?\n|\r", "\n", text) if "\r" in text else text).split("\n")


def _wide_encoding(data: bytes) -> str | None:
    for mark, encoding in _BOMS:
        if data.startswith(mark):
            return encoding
    for zeros, letters, encoding in ((1, 0, "utf-16-le"), (0, 1, "utf-16-be")):
        if data[zeros:16:2] == bytes(8) and all(9 <= byte < 127 for byte in data[letters:16:2]):
            return encoding
    return None


def _binary(name: str, line: int) -> InputError:
    return InputError("this is a binary file, not text. Leave it out, or export it as text.", name, line)


def _read(file: BinaryIO, name: str) -> bytes:
    chunks: list[bytes] = []
    size = line_size = 0
    while chunk := file.read(_CHUNK):
        if not chunks:
            if chunk.startswith(_OLD_EXCEL):
                raise InputError("this is an old or encrypted Office file. Save it as xlsx or CSV.", name)
            is_zip, is_wide = chunk.startswith(_ZIP), _wide_encoding(chunk)
        if not (is_zip or is_wide) and (b"\0" in chunk or (not chunks and _CONTROL.search(chunk[:64]))):
            before = chunk[: max(chunk.find(b"\0"), 0)]
            raise _binary(name, 1 + sum(part.count(b"\n") for part in (*chunks, before)))
        breaks = [at for at in (chunk.find(b"\n"), chunk.find(b"\r")) if at >= 0]
        if line_size + min(breaks, default=len(chunk)) > limits.LINE_BYTES and not is_zip:
            problem = f"the line is longer than the limit of {limits.LINE_BYTES >> 20} MB. Check the line breaks."
            raise InputError(problem, name, 1 + sum(part.count(b"\n") for part in chunks))
        line_size = len(chunk) - 1 - max(chunk.rfind(b"\n"), chunk.rfind(b"\r")) + (0 if breaks else line_size)
        size += len(chunk)
        if size > limits.FILE_BYTES:
            raise too_large(name)
        chunks.append(chunk)
    return b"".join(chunks)


def too_large(name: str) -> InputError:
    return InputError(f"it holds more than the limit of {limits.FILE_BYTES >> 20} MB. Split the file.", name)
