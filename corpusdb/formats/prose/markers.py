"""The tokens that corpora and language models write between sentences, such as <eos>."""

import re
from collections import Counter

from corpusdb.errors import InputError
from corpusdb.words import quoted

# These characters are far quicker to look for than the markers that have them.
SIGNS = r"<\[\\_|@⏎↵"
_SIGN, _SIGN_OF_UNKNOWN = re.compile(f"[{SIGNS}]"), re.compile(r"[<\[_¶§|#@~^/*]|EOS|SEP")
_STOP = r"""[.!?…。！？"'”’)]"""


def _tags(letters: str, words: str) -> str:
    """A pattern for tags of these names. Between two words, one of a single letter is mathematics, as in "a <n> of"."""
    letter = rf"(?<![a-z] )<[{letters}]>|<[{letters}]>(?! [a-z])|</[{letters}]>"
    return rf"{letter}|(?i:<[/|]?(?:{words}) ?[/|]?>)|\[(?:{words.upper()})\]"


# Some markers stand at each sentence's end. The others stand for a line break, before which there may be several.
_SENTENCE_END = re.compile(
    _tags("sStq", "eos|bos|sos|sep|cls|sent|sentence|seg|eou|eot|endoftext|pad")
    + r"|\[(?:eos|bos|sep)\]|__eo[ut]__|\|\|\||@highlight"
)
_LINE_BREAK = re.compile(
    _tags("npP", "newline|nl|br|eol|eop") + rf"|NEWLINE_CHAR|[⏎↵]|(?<={_STOP}) ?(?:(?:\\r)?\\n)+|(?:\\r)?\\n(?![a-z])"
)
_ANY = re.compile(f"{_SENTENCE_END.pattern}|{_LINE_BREAK.pattern}")
_UNKNOWN = re.compile(
    rf"""(?<={_STOP}) \s*+
        ( <(?!/?(?:unk|i|b|u|a|em|strong|span|su[bp])>) [/|]?\w{{1,20}}[ ]?[/|]?> | __\w{{1,20}}__ | [|¶]
        | \[ (?:[A-Z]+_)* (?:BREAK|END|EOS|SENT|SEP|SPLIT|STOP) (?:_[A-Z]+)* \]
        | (?<=\s) (?: [|\#@~^/]{{2,5}} | [*§] | EOS | SEP | [A-Z]++_[A-Z_]++ ) (?!\S) )""",
    re.VERBOSE,
)
_IN_PAIRS = re.compile(r"\s*<(\w{1,20})>[^<]*+(</\1>)\s*<\1>")
_BETWEEN_SENTENCES = re.compile(rf"(?<=[.!?…。！？])\s*+({_SENTENCE_END.pattern})")


def at_sentence_ends(text: str) -> list[str]:
    """The stretches between the markers of sentences. A line break is spelt as a blank line in them."""
    if not _SIGN.search(text):
        return [text]
    return _filled(_SENTENCE_END.split(_LINE_BREAK.sub("\n\n", text)))


def at_all(text: str, separator: str | None = None) -> list[str]:
    """The stretches between markers of either kind, and separators. A separator that is a tag brings its partner."""
    if separator is None:
        stretches = [text]
    elif tag := re.fullmatch(r"\s*</?(\w+)>\s*", separator):
        stretches = re.split(f"</?{tag[1]}>", text)
    else:
        stretches = text.split(separator)
    if any(map(_SIGN.search, stretches)):
        stretches = [piece for stretch in stretches for piece in _ANY.split(stretch)]
    return _filled(stretches)


def stripped(sentences: list[str]) -> list[str]:
    """Sentences without the markers at their ends. One inside is a word, unless it follows a full stop."""
    kept = []
    for sentence in sentences:
        pieces = at_all(sentence)
        if len(pieces) > 1 and (marker := _BETWEEN_SENTENCES.search(sentence.rpartition(pieces[-1])[0])):
            problem = f"{quoted(marker[1])} divides {quoted(sentence)} into several sentences."
            raise InputError(f"{problem} Give each on its own, or the whole text as one string.")
        kept.append(pieces[0] if len(pieces) == 1 else sentence)
    return kept


def refuse_unknown(text: str) -> None:
    """Refuse a token that stands only between sentences. One that is followed by a small letter is a word."""
    if not _SIGN_OF_UNKNOWN.search(text):
        return
    if pair := _IN_PAIRS.match(text):
        raise _unknown(pair[2])
    for marker, times in Counter(_UNKNOWN.findall(text)).most_common(10):
        is_word = times == 1 if text.replace(marker, "").islower() else re.search(rf"{re.escape(marker)}\s*[a-z]", text)
        if times == text.count(marker) and not is_word:
            raise _unknown(marker)


def _unknown(marker: str) -> InputError:
    problem = f"{quoted(marker)} stands between sentences."
    return InputError(f"{problem} If it ends each one, give --separator {marker!r}. Otherwise remove it.")


def _filled(stretches: list[str]) -> list[str]:
    return list(filter(None, map(str.strip, stretches)))
