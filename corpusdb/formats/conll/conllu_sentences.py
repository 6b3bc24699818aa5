"""The lines of a CoNLL-U file as documents, sentences and tokens."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from corpusdb.errors import InputError
from corpusdb.formats.conll.dependencies import Multiword, Token
from corpusdb.words import count, quoted

Block = list[tuple[int, str]]  # the numbered lines of one sentence

TOKEN_ID = re.compile(r"[0-9]{1,6}(?:[.-][0-9]{1,6})?")
_NEW_DOCUMENT = re.compile(r"#\s*newdoc\b")
_COLUMNS = ["ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC"]
_FINITE_TAGS = ("VBD", "VBP", "VBZ", "MD")
_TRUNCATED = "Mend it, or copy the file again if it is truncated."


@dataclass
class Sentence:
    line: int
    comments: dict[str, str] = field(default_factory=dict)
    tokens: list[Token] = field(default_factory=list)

    @property
    def has_syntax(self) -> bool:
        return any(token.relation != "_" for token in self.tokens if not token.is_empty)


def documents(lines: list[str]) -> Iterator[list[Block]]:
    """The blocks of each document. Comments go with the sentence after them, even across a blank line."""
    document: list[Block] = []
    block: Block = []
    for number, line in enumerate([*lines, ""], 1):
        has_tokens = bool(block) and not block[-1][1].startswith("#")
        line = line.strip().lstrip("\ufeff")
        if has_tokens and (not line or line.startswith("#")):
            document.append(block)
            block = []
        if _NEW_DOCUMENT.match(line) and document:
            yield document
            document = []
        if line:
            block.append((number, line))
    yield [*document, block] if block else document


def comments(block: Block) -> dict[str, str]:
    pairs = (line[1:].partition("=") for _, line in block if line.startswith("#"))
    return {" ".join(key.split()): value.strip() for key, _, value in pairs}


def columns(first: Block) -> list[str]:
    """The names of the file's columns, which CoNLL-U Plus gives before its first sentence."""
    return comments(first).get("global.columns", "").upper().split() or _COLUMNS


def parse(block: Block, index: int, names: list[str], is_open: bool) -> Sentence:
    """`is_open` says that the file ends without the blank line that should close this sentence."""
    sentence = Sentence(block[0][0], comments(block))
    words, multiword = 0, None
    for number, line in block:
        if line.startswith("#"):
            continue
        cells = _cells(line, number, names)
        if "-" in cells[0]:
            multiword = _multiword(cells, number)
            continue
        token = _token(cells, number, index)
        if not token.is_empty:
            words += 1
            if token.id != str(words):
                problem = f"word {words} should come here, not {token.id}."
                remedy = "Put a blank line after each sentence." if token.id == "1" else "Mend the sentence."
                raise InputError(f"{problem} {remedy}", line=number)
            if multiword and multiword.first <= words <= multiword.last:
                token.multiword = multiword
        sentence.tokens.append(token)
    if not words:
        raise InputError(f"the file ends with a sentence that has no words. {_TRUNCATED}", line=block[-1][0])
    _check_heads(sentence)
    if is_open and _is_cut_short(sentence):
        raise InputError(f"the file ends in the middle of a sentence. {_TRUNCATED}", line=block[-1][0])
    return sentence


def _cells(line: str, number: int, names: list[str]) -> list[str]:
    """A line's cells in the ten standard columns."""
    cells = [cell.strip() for cell in line.split("\t")] if "\t" in line else line.split()
    if len(cells) != len(names):
        remedy = _TRUNCATED if len(cells) < len(names) else "Name all columns in a first line `# global.columns = `."
        problem = f"this line of CoNLL-U has {count(len(cells), 'column')}, not {len(names)}."
        raise InputError(f"{problem} {remedy}", line=number)
    if names != _COLUMNS:
        named = dict(zip(names, cells, strict=True))
        cells = [named.get(name, "_") for name in _COLUMNS]
    if not TOKEN_ID.fullmatch(cells[0]):
        raise InputError("this line of CoNLL-U has no word number in its ID column. Mend it.", line=number)
    return cells


def _misc(cell: str) -> dict[str, str]:
    return {key: value for key, _, value in (item.partition("=") for item in cell.split("|"))}


def _multiword(cells: list[str], line: int) -> Multiword:
    first, last = map(int, cells[0].split("-"))
    misc = _misc(cells[9])
    for key in ("Entity", "coref_chains"):
        if key in misc:
            raise InputError(f"a multiword token has {key}=. Move it to the token's words.", line=line)
    return Multiword(first, last, cells[1], misc)


def _token(cells: list[str], line: int, sentence: int) -> Token:
    token_id, form, _, _, tag, features, parent, relation, enhanced, misc = cells
    if "." in token_id:
        parent, _, relation = enhanced.partition("|")[0].partition(":")
    finite = _is_finite(tag, features)
    return Token(token_id, form, parent, relation.partition(":")[0] or "_", finite, _misc(misc), line, sentence)


def _is_finite(tag: str, features: str) -> bool:
    if "VerbForm=" in features:
        return "VerbForm=Fin" in features
    return "Mood=" in features or tag in _FINITE_TAGS


def _check_heads(sentence: Sentence) -> None:
    ids = {"0", "_", *(token.id for token in sentence.tokens)}
    for token in sentence.tokens:
        if token.parent not in ids and not token.is_empty:
            problem = f"the HEAD {quoted(token.parent)} is no word of this sentence. {_TRUNCATED}"
            raise InputError(problem, line=token.line)


def _is_cut_short(sentence: Sentence) -> bool:
    """Whether the sentence's `# text` goes on after its last word."""
    last = next(token for token in reversed(sentence.tokens) if not token.is_empty)
    form = (last.multiword or last).form
    return form != "_" and not sentence.comments.get("text", form).endswith(form)
