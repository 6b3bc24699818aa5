"""Counting the sentences that look wrongly cut. Nothing can tell for sure where a sentence ends, so they are kept."""

import re
from collections.abc import Sequence

from corpusdb.errors import InputError
from corpusdb.formats.intake import Intake
from corpusdb.words import count, quoted

SIGNS = r"#=*`\[{<&\\|\t"  # all markup has one of these, and they are far quicker to look for
_SIGN_OF_MARKUP = re.compile(f"[{SIGNS}]")
_MARKUP = re.compile(
    r"""^\#+\s | ^== | \*\*\w | \*\ ?\*\ ?\* | ``` | \]\(http | \{\{ | \[\[\w | ^\[[A-Z_]+\]\ ?[A-Z] | \ \|+\  | \t
      | <(?!unk>)[/|]?[a-zA-Z]\w*+(?:\ \w+=[^<>]*+)?\ ?[/|]?> | &(?:amp|quot|lt|gt|nbsp|\#[0-9]+); | \\[a-z]{3,}\{""",
    re.VERBOSE,
)
_LETTER = re.compile(r"[^\W\d_]")
_STOP = re.compile(r"""[.!?…。！？؟।]""")
_FINAL_STOP = re.compile(r"""[.!?…。！？؟।:;"'”’)」』`]$""")
# A stop after a word that is no title, initial or abbreviation, or else before a word that mostly opens a sentence.
_INNER_END = re.compile(
    r"""(?<![\w.]) (?: (?!(?:al|approx|ca|cf|esp|feat|ft|incl|pp|viz|vs)\.) [a-z]{2,}+ | degrees\ [FC] )
        \ ?[.!?] \ ["“]?[A-Z]
      | (?<!\.\w) [.!?] ["”]? \ (?:A|After|And|But|He|However|I|In|It|She|So|That|The|Then|They|This|We|When) \s""",
    re.VERBOSE,
)
_REFERENCE = re.compile(r"\b(?:Alg|Ch|Def|Eqn?s?|Figs?|No|Prop|Refs?|Sect?|Tab|Thm|Vol|pp?)\.$")


def check_markup(sentences: Sequence[str], intake: Intake, file: str, line: int) -> None:
    """Count the sentences that hold markup, among some that the user has cut."""
    for sentence in filter(_MARKUP.search, sentences):
        intake.doubtful.append(InputError(f"{quoted(sentence)} holds markup.", file, line))


def check_cuts(sentences: Sequence[str], lines: Sequence[int], intake: Intake, file: str) -> None:
    """Count the doubtful ones among a text's sentences, each of which is on one of the `lines`."""
    intake.sentences += len(sentences)
    has_stops = any(map(_STOP.search, sentences))
    for at, (sentence, line) in enumerate(zip(sentences, lines, strict=True)):
        if _SIGN_OF_MARKUP.search(sentence) and _MARKUP.search(sentence):
            problem = "holds markup"
        elif not _LETTER.search(sentence):
            problem = "has no letter"
        elif _INNER_END.search(sentence):
            problem = "holds the end of another sentence"
        elif at and has_stops and _goes_on(sentences[at - 1], sentence):
            problem = "goes on from the sentence before it"
        else:
            continue
        intake.doubtful.append(InputError(f"{quoted(sentence)} {problem}.", file, line))


def _goes_on(before: str, sentence: str) -> bool:
    if sentence[0].isdigit():
        return bool(_REFERENCE.search(before[-8:]))
    if not _FINAL_STOP.match(before[-1]):
        return sentence[0].isalpha() and not sentence[0].isupper()
    return before[0].isupper() and sentence[0].islower() and sentence.split()[0].islower()  # some corpora lack capitals


def are_usual(intake: Intake) -> bool:
    """Every splitter errs now and then, so a twentieth of a large input is no cause for a warning."""
    return intake.sentences >= 500 and 20 * len(intake.doubtful) <= intake.sentences


def summary(intake: Intake) -> list[str]:
    if not intake.doubtful:
        return []
    return [
        f"Doubtful: {len(intake.doubtful):,} of {count(intake.sentences, 'sentence')}. The first is in "
        f"{intake.doubtful[0]} Correct the file, cut the text yourself, or give --layout prose for wrapped lines."
    ]
