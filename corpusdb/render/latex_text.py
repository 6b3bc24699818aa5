"""Any text as LaTeX that pdflatex compiles with no package."""

import re
import unicodedata
from functools import cache

from corpusdb.render.document import printable

UNSET = r"\corpusdbUnicode"
UNSET_DEFINITION = (
    "% Characters that pdflatex lacks print as their code points. If your setup has them, put\n"
    f"% \\newcommand{{{UNSET}}}[2]{{#1}} in the preamble.\n"
    f"\\providecommand{{{UNSET}}}[2]{{{{[}}#2{{]}}}}"
)

_OWN = {
    **{char: f"\\{char}" for char in "#$%&_{}"},
    **{char: f"{{{char}}}" for char in "[]*"},  # after \\ these would be its arguments
    "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "`": r"\textasciigrave{}",
    "<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", '"': r"\texttt{\char34}",
    "τ": r"$\tau$", "ε": r"$\varepsilon$", "η": r"$\eta$", "²": r"$^2$", "−": "$-$",
    "†": r"$\dagger$", "‡": r"$\ddagger$", "§": r"$\mathsection$",  # as they are in a table's cells
    "█": r"\rule{.4em}{1.2ex}",
}  # fmt: skip
# pylatexenc knows many more, but its commands for those need packages. A test compiles all of these.
_NEED_T1 = "«»ÐÞðþĄąĐđĘęĮįŊŋŲų‚„‹›"
_SETTABLE = (
    "\xa1-\xb7\xb9-ňŊ-žΑ-ΡΣ-ώϑϕϖϱϵʼ‐‒–—―‖‘’‚“”„†‡•…‰′″‹›⁰⁴-⁾₀-₎€℃ℓ№™←-↙↦⇐-⇕"
    "∀∂∃∆∇∈∉∏∑−∓∗∘∙√∝∞∠∣∥∧∨∩∪∫∼≃≅≈≠≡≤≥≪≫≺≻⊂⊃⊆⊇⊕⊗⊤⊥⋅⋯⟨⟩"
)
_MINUS = re.compile(r"(?<![^ (\[,=])-(?=\.?\d)")  # not the hyphen of GPT-4
_SPECIAL = re.compile(f"([{re.escape(''.join(_OWN))}{_SETTABLE}])|([^ -~█{_SETTABLE}]+)")


@cache
def _command(char: str) -> str:
    if char in _OWN:
        return _OWN[char]
    from pylatexenc.latexencode import unicode_to_latex

    encoding = r"\fontencoding{T1}\selectfont" if char in _NEED_T1 else ""
    return f"{{{encoding}{unicode_to_latex(char, replacement_latex_protection='none')}}}"


def _replacement(match: re.Match[str]) -> str:
    if match[1]:
        return _command(match[1])
    points = " ".join(f"U+{ord(char):04X}" for char in match[2])
    return f"{UNSET}{{{match[2]}}}{{{points}}}"


def escape(text: str) -> str:
    words = " ".join(unicodedata.normalize("NFC", printable(text)).split())
    return re.sub("-(?=-)", "-{}", _SPECIAL.sub(_replacement, _MINUS.sub("−", words)))


def width(text: str) -> float:
    """About how wide the printed text is, in digits."""
    wide = len(re.findall("[A-Z<>=+%&#@]", text))
    points = 0 if text.isascii() else sum(len(unset) for _, unset in _SPECIAL.findall(text))
    return len(text) + 0.6 * wide + 7 * points
