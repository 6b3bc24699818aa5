"""The running text of a Markdown file."""

import re
from collections.abc import Iterator

from markdown_it import MarkdownIt
from markdown_it.token import Token

from corpusdb.formats.intake import Intake
from corpusdb.formats.source import Source

_FRONT_MATTER = re.compile(r"\s*(---|\+\+\+) *\n *(?:#|[\w\"'-]+ *[:=]).*?\n(?:\1|\.\.\.) *(?:\n|\Z)", re.DOTALL)
_NOTE_OR_FORMULA = re.compile(r"\[\^\w+\]:|\$\$")
_FOOTNOTE_MARK = re.compile(r"\[\^\w+\]")
_LONE_TAG = re.compile(r"<(\w+) ?/?>")
_LEFT_OUT = {
    "heading_open": "headings",
    "fence": "blocks of code",
    "code_block": "blocks of code",
    "table_open": "tables",
    "html_block": "blocks of HTML",
}


def paragraphs(source: Source, intake: Intake) -> Iterator[list[tuple[int, str]]]:
    """Each paragraph's lines, with their numbers. A list is one paragraph, with an empty line after each item."""
    text = "\n".join(source.lines())
    if front := _FRONT_MATTER.match(text):
        text = "\n" * front[0].count("\n") + text[front.end() :]
        intake.left_out["front matter in Markdown"] += 1
    tokens = MarkdownIt().enable(["table", "strikethrough"]).parse(text)
    lines: list[tuple[int, str]] = []
    for at, token in enumerate(tokens):
        if token.type in _LEFT_OUT:
            intake.left_out[f"{_LEFT_OUT[token.type]} in Markdown"] += 1
        elif token.type == "paragraph_open" and _NOTE_OR_FORMULA.match(tokens[at + 1].content):
            intake.left_out["footnotes and formulas in Markdown"] += 1
        elif token.type == "paragraph_open" and token.map and (wording := _wording(tokens[at + 1])):
            lines += enumerate([*map(str.strip, wording.split("\n")), ""], token.map[0] + 1)
        if lines and token.level == 0 and token.nesting == -1:
            yield lines
            lines = []


def _wording(inline: Token) -> str:
    words = []
    for token in inline.children or ():
        if token.type in ("text", "code_inline"):
            words.append(token.content)
        elif token.type in ("softbreak", "hardbreak"):
            words.append("\n")
        elif (tag := _LONE_TAG.fullmatch(token.content)) and f"</{tag[1]}>" not in inline.content:
            words.append(token.content)  # such as <eos> or <unk>, which are not HTML
    return _FOOTNOTE_MARK.sub("", "".join(words)).strip()
