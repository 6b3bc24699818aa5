"""What a language model said in its own turn, without its reasoning and without its chat template's tokens."""

import re
from typing import NamedTuple

# gpt-oss writes in channels. A decoder that drops special tokens leaves their names glued to the words around them.
_CHANNEL = r"(?:<\|end\|>\s*)?(?:<\|start\|>assistant\s*)?<\|channel\|>"
_THOUGHT = r"(?i:(?:seed:)?think|thinking|thought|reasoning|scratchpad|analysis)"
_THOUGHT_OPENS = re.compile(
    rf"{_CHANNEL}(?:analysis|commentary)|\A\s*analysis(?! ?[a-z]|:)|assistant(?:analysis|commentary)"
    rf"|[<\[◁]{_THOUGHT}[>\]▷]|<\|(?:begin_of_thought|START_THINKING)\|>|<\|channel>thought"
)
_THOUGHT_CLOSES = re.compile(
    rf"{_CHANNEL}final(?: ?<\|constrain\|>\w+)?|\A\s*final(?=[A-Z0-9\[])|assistant\s?final"
    rf"|[<\[◁]/{_THOUGHT}[>\]▷]|<\|(?:end_of_thought|END_THINKING)\|>|<channel\|>"
    r"|\[BEGIN FINAL RESPONSE\]|Here is my response:|\.\.\.done thinking\."
)
_OPEN, _CLOSE = "<think>", "</think>"

_HEADER = r"(?:<\|(?:im_start|start|start_header_id)\|>|<start_of_turn>)"
_USER = (
    rf"{_HEADER}(?:user|system|developer)|<[|｜](?i:user|system)[|｜]>|\[INST\]|^(?:user|system)$"
    r"|^[# ]*(?:User:|Human:|Instruction:|Q:(?![\s\S]*</think>))"
)
_MODEL = re.compile(rf"{_HEADER}(?:assistant|model)|<[|｜](?i:assistant)[|｜]>|\[/INST\]|^assistant$|^Assistant:", re.M)
_OWN_HEADER = re.compile(rf"\A\s*{_HEADER}assistant")
_ECHOED_PROMPT = re.compile(rf"(?:\s|<[^<>]*>)*?(?:{_USER})", re.M)
# Where a word follows </s> or <eos>, the token stands between two sentences. The next role may be glued to an answer.
_END = re.compile(
    r"<[|｜](?:im_end|eot_id|eot|end|return|endoftext|end_of_text|end▁of▁sentence)[|｜]>|<end_of_turn>"
    rf"|(?:</s>|<eos>)(?! ?\w)|(?<=[0-9.\]>])(?:user|assistant|Human|User)\b|{_USER}",
    re.M,
)
_TOKEN = re.compile(r"<[|｜][\w▁]+[|｜]>")


class Turn(NamedTuple):
    """`is_unfinished` says that reasoning began after the `words`, and never ended."""

    words: str
    is_unfinished: bool


def own_turn(raw: str) -> Turn:
    text = _THOUGHT_CLOSES.sub(_CLOSE, _THOUGHT_OPENS.sub(_OPEN, raw.replace("\r\n", "\n")))
    # A prompt that is echoed may hold worked examples. Nothing tells those from the answer, so all of them stay.
    is_echo = _ECHOED_PROMPT.match(text)
    turns = _MODEL.split(text)[1:] if is_echo else [_OWN_HEADER.sub("", text)]
    turns = [_END.split(turn, maxsplit=1)[0] for turn in turns]
    said = [_without_reasoning(turn) for turn in turns or [text]]
    return Turn(_TOKEN.sub("", _MODEL.sub("", "\n\n".join(turn.words for turn in said))), said[-1].is_unfinished)


def _without_reasoning(turn: str) -> Turn:
    parts = turn.split(_CLOSE)
    if len(parts) > 1 and _OPEN not in parts[0]:  # the chat template held the opening tag
        del parts[0]
    return Turn("\n".join(part.partition(_OPEN)[0] for part in parts), _OPEN in parts[-1])
