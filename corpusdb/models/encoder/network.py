"""A pretrained encoder, rewired to say which of two sentences comes first without seeing any order.

All of a text's sentences go through it together, and each begins at position 0. In the lower half of the layers a
sentence attends only to itself, and in the upper half to all. From the mean of a sentence's tokens, a linear layer
gives its lateness, and a small network h judges pairs. The log odds that a comes before b are

    late(b) - late(a) + h(a, b) - h(b, a)

The layers are the library's own. Only the loop over them is ours, since each half needs a mask of its own.
"""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any

from corpusdb.models.annotators import loading

torch = loading.library("torch", "models")

Tokens = list[int]

LONGEST_SENTENCE = 64  # tokens
LONGEST_PASS = 512  # tokens
_TO_OTHER_SENTENCES = -2.0  # added to attention logits, so that training starts near what the layers have learnt
_BLOCKED = -1e9
_PAIR_WIDTH = 128
_ROWS_AT_ONCE = 64  # of the table of pairs, each of which takes _PAIR_WIDTH numbers for every sentence


class Network:
    """`base` is a model of the library transformers, and `tokenizer` one of the library tokenizers."""

    def __init__(self, base: Any, tokenizer: Any) -> None:
        self.base, self.tokenizer = base, tokenizer
        self._stack = base.encoder if hasattr(base, "encoder") else base.transformer
        tokenizer.no_padding()
        tokenizer.no_truncation()
        tokenizer.encode_special_tokens = True  # a sentence that holds "[SEP]" is only words
        # RoBERTa's positions begin at 2.
        self._longest = min(LONGEST_SENTENCE, base.config.max_position_embeddings - 2)
        width = base.config.hidden_size
        heads = {
            "late": torch.nn.Linear(width, 1, bias=False),
            "first": torch.nn.Linear(width, _PAIR_WIDTH),
            "second": torch.nn.Linear(width, _PAIR_WIDTH, bias=False),
            "pair": torch.nn.Linear(_PAIR_WIDTH, 1, bias=False),
        }
        for name in ("late", "pair"):  # so that it begins with no opinion
            torch.nn.init.zeros_(heads[name].weight)
        self.heads = torch.nn.ModuleDict(heads)
        self.modules = torch.nn.ModuleDict({"base": base, "heads": self.heads}).eval()
        # The words' embeddings are half of a small model's weights, and a corpus has too few uses of each.
        for frozen in filter(None, (base.get_input_embeddings(), getattr(base, "pooler", None))):
            frozen.requires_grad_(False)

    @property
    def device(self) -> Any:
        return self.base.device

    def tokens(self, sentences: Sequence[str]) -> tuple[list[Tokens], int]:
        """Each sentence's tokens, and how many sentences were too long. Those keep their beginning and their end."""
        whole = [self.tokenizer.encode(sentence).ids or [0] for sentence in sentences]
        end = self._longest // 4
        kept = [own if len(own) <= self._longest else own[: self._longest - end] + own[-end:] for own in whole]
        return kept, sum(len(own) > self._longest for own in whole)

    def vectors(self, sentences: Sequence[Tokens], alone: bool = False) -> Any:
        """A vector for each sentence of one pass. With `alone`, no layer lets a sentence see another."""
        lengths = torch.tensor([len(own) for own in sentences], device=self.device)
        is_token = torch.arange(int(lengths.max()), device=self.device) < lengths[:, None]
        padded = torch.zeros(is_token.shape, dtype=torch.long, device=self.device)
        padded[is_token] = torch.tensor(list(itertools.chain(*sentences)), device=self.device)
        hidden = self.base.embeddings(padded)[is_token][None]
        sentence, position = is_token.nonzero(as_tuple=True)
        is_own = sentence[:, None] == sentence
        bias = self._position_bias(position) * is_own
        lower, upper = (torch.where(is_own, 0.0, other)[None, None] + bias for other in (_BLOCKED, _TO_OTHER_SENTENCES))
        for number, layer in enumerate(self._stack.layer):
            output = layer(hidden, lower if alone or number < len(self._stack.layer) // 2 else upper)
            hidden = output[0] if isinstance(output, tuple) else output
        members = sentence == torch.arange(len(sentences), device=self.device)[:, None]
        return (members / lengths[:, None]) @ hidden[0]

    def _position_bias(self, position: Any) -> Any:
        """MPNet also has a bias for the distance between two tokens. It is used only within a sentence."""
        if not hasattr(self._stack, "relative_attention_bias"):
            return 0.0
        buckets = self._stack.relative_position_bucket(position - position[:, None])
        return self._stack.relative_attention_bias(buckets).permute(2, 0, 1)

    def log_odds(self, vectors: Any) -> Any:
        """The table [a, b] of the log odds that a comes before b."""
        late = self.heads["late"](vectors)[:, 0]
        first, second = self.heads["first"](vectors), self.heads["second"](vectors)
        rows = (torch.nn.functional.gelu(some[:, None] + second) for some in first.split(_ROWS_AT_ONCE))
        pairs = torch.cat([self.heads["pair"](hidden)[..., 0] for hidden in rows])
        return late - late[:, None] + pairs - pairs.T

    def table(self, sentences: Sequence[Tokens]) -> Any:
        """The log odds for a text of any length, as a NumPy array.

        A long text goes through in several passes, so a sentence is read beside only some of the others. Every pair
        is still judged. The passes depend on the tokens alone.
        """
        order = sorted(range(len(sentences)), key=lambda at: (sum(sentences[at]), sentences[at]))
        with torch.inference_mode():
            vectors = torch.cat([self.vectors([sentences[at] for at in own]) for own in passes(sentences, order)])
            back = torch.tensor(order, device=self.device).argsort()
            return self.log_odds(vectors)[back][:, back].cpu().double().numpy()

    def reads_as_its_base(self) -> bool:
        """Whether our loop over the layers gives what the model's own does. It does for BERT and its kin."""
        sentences, _ = self.tokens(["It rained all day.", "We stayed."])
        with torch.inference_mode():
            ours = self.vectors(sentences, alone=True)  # first, since BigBird's own pass rewires it for short texts
            own = [self.base(torch.tensor([tokens], device=self.device))[0][0].mean(dim=0) for tokens in sentences]
            return torch.allclose(ours, torch.stack(own), atol=1e-3)


def passes(sentences: Sequence[Tokens], order: Sequence[int]) -> Iterator[list[int]]:
    """The sentences' numbers in this order, cut into runs of about equal length that each fit in one pass."""
    total = sum(map(len, sentences))
    share = total if total <= LONGEST_PASS else total / -(-total // (LONGEST_PASS - LONGEST_SENTENCE))
    ends = itertools.accumulate(len(sentences[at]) for at in order)
    for _, run in itertools.groupby(zip(order, ends, strict=True), lambda pair: (pair[1] - 1) // share):
        yield [at for at, _ in run]
