"""The lines of a CoNLL-U file as documents, sentences and tokens."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from corpusdb.errors import InputError
from corpusdb.formats.dependencies import Token
from corpusdb.words import count, quoted

Block = list[tuple[int, str]]  # the numbered lines of one sentence

TOKEN_ID = re.compile(r"[0-9]{1,6}(?:[.-][0-9]{1,6})?")
_NEW_DOCUMENT = re.compile(r"#\s*newdoc\b")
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


def parse(block: Block, index: int, is_open: bool) -> Sentence:
    """`is_open` says that the file ends without the blank line that should close this sentence."""
    sentence = Sentence(block[0][0], comments(block))
    words, last_form, covered = 0, "", 0
    for number, line in block:
        if line.startswith("#"):
            continue
        cells = [cell.strip() for cell in line.split("\t")] if "\t" in line else line.split()
        if len(cells) != 10 or not TOKEN_ID.fullmatch(cells[0]):
            problem = f"has {count(len(cells), 'column')}, not 10" if len(cells) != 10 else "has no word number"
            raise InputError(f"this line of CoNLL-U {problem}. {_TRUNCATED}", line=number)
        if "-" in cells[0]:
            last_form, covered = cells[1], int(cells[0].partition("-")[2])
            if "Entity=" in cells[9]:
                raise InputError("a multiword token has Entity=. Move it to the token's words.", line=number)
            continue
        token = _token(cells, number, index)
        if not token.is_empty:
            words += 1
            last_form = token.form if words > covered else last_form
            if token.id != str(words):
                raise InputError(f"word {words} should come here, not {token.id}. Mend the sentence.", line=number)
        sentence.tokens.append(token)
    if not words:
        raise InputError(f"the file ends with a sentence that has no words. {_TRUNCATED}", line=block[-1][0])
    ids = {"0", "_", *(token.id for token in sentence.tokens)}
    for token in sentence.tokens:
        if token.parent not in ids and not token.is_empty:
            problem = f"the HEAD {quoted(token.parent)} is no word of this sentence. {_TRUNCATED}"
            raise InputError(problem, line=token.line)
    if is_open and last_form != "_" and not sentence.comments.get("text", last_form).endswith(last_form):
        raise InputError(f"the file ends in the middle of a sentence. {_TRUNCATED}", line=block[-1][0])
    return sentence


def _token(cells: list[str], line: int, sentence: int) -> Token:
    token_id, form, _, _, tag, features, parent, relation, enhanced, misc = cells
    if "." in token_id:
        parent, _, relation = enhanced.partition("|")[0].partition(":")
    finite = "VerbForm=Fin" in features or (
        "VerbForm=" not in features and ("Mood=" in features or tag in _FINITE_TAGS)
    )
    notes = {key: value for key, _, value in (item.partition("=") for item in misc.split("|"))}
    return Token(token_id, form, parent, relation.partition(":")[0] or "_", finite, notes, line, sentence)
