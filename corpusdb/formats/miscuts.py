"""Doubts about how a text was cut into units. They change no unit: they count those that look wrong, and show one."""

import itertools
import re
from collections.abc import Sequence

from corpusdb.errors import InputError
from corpusdb.formats.intake import Intake
from corpusdb.formats.source import Doubt
from corpusdb.words import count, quoted

# Every splitter errs now and then. In a large input, doubtful cuts up to this share get a note and no warning.
_USUAL_SHARE, _LARGE = 0.05, 500
_REMEDY = "To cut them yourself, give lists of sentences, --separator or --layout sentences."

_KNOWN_SEPARATOR = re.compile(r"</?(?:eos|s|sep|sent|q|t)>|\[SEP\]| \|+ |\t", re.IGNORECASE)
_MARKER = re.compile(
    r"""<[/|]?\w{1,20}[ ]?[/|]?> | \[[A-Z_]{2,12}\] | (?:\\r)?\\n | __\w{1,20}__ | [|\#@~^/]{2,5} | [|¶§⏎↵]
      | (?<!\S) (?: EOS | SEP | [A-Z]++_[A-Z_]++ | @[a-z]++ | \* ) (?!\S)""",
    re.VERBOSE,
)
_SIGN_OF_MARKER = re.compile(r"[<\[\\_¶§|#@~^/*⏎↵\t]|EOS|SEP")  # far quicker to look for
_MARKUP = re.compile(
    r"""^\#\# | ^\#\s[A-Z] | ^={2,}.*={2,} | ^([-=*_~])\1\1 | \*\*\* | \*\*\w[^*]*+\*\* | ```
      | \]\(https?: | \{\{ | \[\[\w
      | </\w+> | <(?:p|br|hr|div|span|li|img|a)\b[^<>]*+> | &(?:amp|quot|lt|gt|nbsp|\#[0-9]+); | \\[a-z]{3,}\{""",
    re.VERBOSE,
)
_SIGN_OF_MARKUP = re.compile(r"[#=*_~`\[{<&\\]|^--")
_LETTER = re.compile(r"[^\W\d_]")
_STOP = re.compile(r"""[.!?]["'”’)]*+ ["'“‘(]*+(\w+)""")  # with the word after it
_WORD_BEFORE = re.compile(r"(?:degrees |° ?)?[\w.']*$")
_ABBREVIATIONS = frozenset({"al", "approx", "ca", "cf", "esp", "feat", "ft", "incl", "p", "pp", "v", "viz", "vs"})
_OPENER = re.compile(
    r"A(?:fter|nd|s|t)|But|Her?|His|However|I[fnt]?|Its|My|Now|On|Our|She|So|That|The(?:ir|n|re|se|y)?|This|We|When"
)
_REFERENCE = re.compile(r"\b(?:Alg|Ch|Def|Eqn?s?|Figs?|No|Prop|Refs?|Sect?|Tab|Thm|Vol|pp?)\.$")
_STOPS = tuple(".!?…。！？؟।\"'”’)」』")
_OWN_NUMBER = re.compile(r"(?:step |[(\[])?([0-9]{1,3})[.):\]] ", re.IGNORECASE)


def doubt_cut(runs: list[list[str]], text: str, intake: Intake, file: str, line: int, is_wrapped: bool) -> None:
    """Look at the splitter's units of `text`, which come in a run for each paragraph or item."""
    intake.units_cut += sum(map(len, runs))
    if separator := _separator_in(text):  # which is the cause of all that may look wrong
        _warn_of_separator(separator, intake, file, line)
        return
    searched = 0

    def line_of(unit: str) -> int:
        """Units come in order, so each search goes on from the last."""
        nonlocal line, searched
        if is_wrapped and (start := re.compile(r"\s+".join(map(re.escape, unit.split()[:5]))).search(text, searched)):
            line, searched = line + text.count("\n", searched, start.start()), start.start()
        return line

    for run in runs:
        for at, unit in enumerate(run):
            if _has_markup(unit):
                _warn_of_unit(unit, "holds markup", intake, file, line_of(unit))
            elif problem := _no_letter(unit) or _inner_end(unit) or (at and _false_start(run[at - 1], unit)):
                intake.miscuts.append(Doubt("miscut", problem, file, line_of(unit)))


def doubt_line(sentence: str, intake: Intake, file: str, line: int) -> None:
    """Look at a line that is said to be one sentence."""
    if mark := _KNOWN_SEPARATOR.search(sentence):
        _warn_of_separator(mark[0], intake, file, line)
    elif _has_markup(sentence):
        _warn_of_unit(sentence, "holds markup", intake, file, line)
    elif _no_letter(sentence):
        _warn_of_unit(sentence, "has no letter", intake, file, line)


def doubt_separated(sentences: Sequence[str], intake: Intake, file: str, line: int) -> None:
    """Look at units that were cut at --separator. Some corpora also put a tag before each sentence."""
    for sentence in sentences:
        if "<" in sentence and (_has_markup(sentence) or _KNOWN_SEPARATOR.match(sentence)):
            _warn_of_unit(sentence, "holds markup", intake, file, line)


def doubt_numbers(sentences: Sequence[str], intake: Intake, file: str, line: int) -> None:
    """Sentences that the user has cut are stored as they are, even if each begins with its number."""
    if len(sentences) < 2 or not _OWN_NUMBER.match(sentences[1]):
        return
    numbers = [int(number[1]) for number in map(_OWN_NUMBER.match, sentences) if number]
    if len(numbers) > 1 and numbers == list(range(numbers[0], numbers[0] + len(numbers))):
        problem = f"the units begin with their numbers, as {quoted(sentences[1])} does, which gives their order away."
        intake.warn("numbered units", f"{problem} Take the numbers off.", file, line)


def warnings(intake: Intake) -> list[str]:
    is_usual = intake.units_cut >= _LARGE and len(intake.miscuts) <= _USUAL_SHARE * intake.units_cut
    return [] if is_usual else _summary(intake)


def notes(intake: Intake) -> list[str]:
    return [] if warnings(intake) else _summary(intake)


def _summary(intake: Intake) -> list[str]:
    if not intake.miscuts:
        return []
    _, problem, file, line = intake.miscuts[0]
    share = f"{len(intake.miscuts):,} of the splitter's {count(intake.units_cut, 'unit')}"
    return [f"{share} may be cut wrongly. The first is in {InputError(problem, file, line)} {_REMEDY}"]


def _separator_in(text: str) -> str | None:
    """A well-known separator, or any marker that seems to stand between sentences."""
    if not _SIGN_OF_MARKER.search(text):
        return None
    if known := _KNOWN_SEPARATOR.search(text):
        return known[0]
    markers = list(dict.fromkeys(_MARKER.findall(text)))
    return next((mark for mark in markers[:10] if _separates(mark, text)), None)


def _separates(mark: str, text: str) -> bool:
    pieces = [piece.strip() for piece in text.split(mark)]
    is_repeated = len(pieces) > 2
    if is_repeated and pieces[0] and mark[0] in "<\\" and mark != "<unk>":
        return not mark.startswith("</") and f"</{mark[1:]}" not in text  # a pair of tags is markup
    if mark[0] in "[@*" and not is_repeated:  # such as [MALE], at the start of a sentence
        return False
    pieces = [pieces[0], *filter(None, pieces[1:-1]), pieces[-1]]  # a marker may be doubled
    is_cased = not "".join(pieces).islower()
    return all(
        before.endswith(_STOPS) and not (is_cased and after[:1].islower())
        for before, after in itertools.pairwise(pieces)
    )


def _warn_of_separator(mark: str, intake: Intake, file: str, line: int) -> None:
    problem = f"{quoted(mark)} was read as part of a sentence. If it ends one, give --separator {mark!r}."
    intake.warn(f"unused separator {mark}", problem, file, line)


def _has_markup(unit: str) -> bool:
    return bool(_SIGN_OF_MARKUP.search(unit) and _MARKUP.search(unit))


def _no_letter(unit: str) -> str | None:
    return None if _LETTER.search(unit) else f"the unit {quoted(unit)} has no letter."


def _warn_of_unit(unit: str, problem: str, intake: Intake, file: str, line: int) -> None:
    remedy = "If it is no part of the text, remove it from the file."
    intake.warn(problem, f"the unit {quoted(unit)} {problem}. {remedy}", file, line)


def _inner_end(unit: str) -> str | None:
    """Whether a sentence seems to end inside a unit. A title or an initial before a name is no end."""
    for stop in _STOP.finditer(unit):
        before = _WORD_BEFORE.search(unit, max(stop.start() - 30, 0), stop.start())
        word, following = before[0] if before else "", stop[1]
        if not following[0].isupper() or "." in word or word in _ABBREVIATIONS:
            continue
        if stop[0][0] != "." and stop[0][1] != " ":  # "Why?" Ann asked.
            continue
        is_title = word[:1].isupper() and len(word) <= 6 and stop[0][0] == "."
        if _OPENER.fullmatch(following) or not is_title:
            around = _last_words(unit[: stop.start()]) + _first_words(unit[stop.start() :])
            return f"a unit holds another sentence's end, at {quoted(unit if len(unit) <= 76 else around)}."
    return None


def _false_start(before: str, unit: str) -> str | None:
    """Whether a unit seems to go on from the one before it."""
    is_cased = before[0].isupper()  # some corpora are all in lower case
    lacks_capital = is_cased and unit[0].islower() and unit.split()[0].islower()
    if lacks_capital or (unit[0].isdigit() and _REFERENCE.search(before)):
        return f"a sentence is cut in two, between {quoted(_last_words(before))} and {quoted(_first_words(unit))}."
    return None


def _last_words(text: str) -> str:
    return " ".join(text.split(" ")[-5:])


def _first_words(text: str) -> str:
    return " ".join(text.split(" ")[:5])
