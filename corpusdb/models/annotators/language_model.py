"""Loading a language model, and `annotate lm`: how much one sentence surprises a language model after another."""

import copy
import math
from abc import abstractmethod
from collections.abc import Iterator
from typing import Any, ClassVar

import numpy as np

from corpusdb.arrays import Array
from corpusdb.errors import InputError
from corpusdb.models.annotators import loading
from corpusdb.models.annotators.contract import Advance, Annotator, PairAnnotator
from corpusdb.words import quoted

Tokens = list[int]

LONGEST_SENTENCE = 512  # tokens
BATCH = 1024  # tokens, with padding and with the copies of the first sentence
# A model with a recurrent state may forget the first sentence, and only sentences of some length show that.
_PROBE = (
    "It rained on Monday, so the children stayed at home with their aunt and played cards.",
    "On Tuesday the rain stopped, and their aunt took the children and the cards to the sea.",
)


class CausalModel(Annotator):
    """A left-to-right language model with its tokenizer."""

    tokens_at_once: ClassVar[int]
    extra = "models"
    default_model = "HuggingFaceTB/SmolLM2-135M"

    def __init__(self, model: str, producer: str, memory: int) -> None:
        super().__init__(model, producer, memory)
        self._torch = loading.library("torch", self.extra)
        transformers = loading.library("transformers", self.extra)
        self._device = loading.best_device(self._torch)
        with loading.from_hugging_face(model, "a left-to-right language model"):
            source = {"local_files_only": loading.is_offline(model), "trust_remote_code": False}
            causal, whole = transformers.AutoModelForCausalLM, transformers.AutoConfig.from_pretrained(model, **source)
            weights, config = loading.planned_weights(causal.from_config, whole), whole.get_text_config()
            precision = self._precision(model, weights, 2 * self.tokens_at_once * config.vocab_size * 4, memory)
            self._network, report = causal.from_pretrained(model, dtype=precision, output_loading_info=True, **source)
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(model, **source)
            self.version = loading.version(model, precision)
            self._network.to(self._device).eval()

            self._start = self._tokenizer.bos_token_id
            if self._start is None:
                self._start = self._tokenizer.eos_token_id  # what stood between documents in training
            self._window = getattr(config, "max_position_embeddings", None) or math.inf
            self._longest = int(min(2 * LONGEST_SENTENCE, self._window - 1)) // 2  # tokens of one of two sentences
            first, second = (
                self._tokens(_PROBE[0])[: self._longest],
                self._tokens_after_a_space(_PROBE[1])[: self._longest],
            )
            if not first:  # a folder without its tokenizer loads all the same
                raise ValueError("it finds no tokens in a sentence; its tokenizer's files may be missing")
            # An encoder such as BERT loads without complaint, and would give numbers that mean nothing.
            if report["missing_keys"] or self._start is None or not self._is_sound(first, second):
                raise InputError(
                    f"{quoted(model)} is not a left-to-right transformer language model, as GPT-2 and Llama are. "
                    "Give another --model."
                )

    @abstractmethod
    def _is_sound(self, first: Tokens, second: Tokens) -> bool:
        """Whether the model gives right values for these two sentences, when it is run as this annotator runs it."""

    def _agree(self, a: Array, b: Array) -> bool:
        """Whether two ways to the same log probabilities differ by rounding alone. Half precision is much rougher."""
        return np.allclose(a, b, rtol=1e-5 if self._network.dtype == self._torch.float32 else 0.02, atol=1e-4)

    def _precision(self, model: str, weights: int, logits: int, memory: int) -> Any:
        """32 bits where they fit, since 16 move a surprisal by half a bit. On a CPU, 16 would be slow too.

        `logits` are the bytes of a batch's output and of its softmax.
        """
        on_gpu = self._device.type != "cpu"
        room = min(memory, loading.device_memory(self._torch, self._device)) if on_gpu else memory
        is_half = on_gpu and 4 * weights + logits > room
        loading.check_memory(model, (2 if is_half else 4) * weights + logits, room)
        return self._torch.bfloat16 if is_half else self._torch.float32

    def _tokens(self, words: str) -> Tokens:
        # A sentence that holds "<|endoftext|>" is only words.
        return self._tokenizer.encode(words, add_special_tokens=False, split_special_tokens=True, verbose=False)

    def _tokens_after_a_space(self, sentence: str) -> Tokens:
        """Some tokenizers add a space of their own at the start, so the sentence is spelt after a full stop."""
        return self._tokens(f". {sentence}")[len(self._tokens(".")) :]

    def _tensor(self, values: Any) -> Any:
        return self._torch.tensor(values, dtype=self._torch.long, device=self._device)


class LanguageModel(CausalModel, PairAnnotator):
    """surprisal[a, b] = −log₂ P(b after a) + log₂ P(b alone).

    "Alone" is at the start of a document, and "after a" is at the start of a document after a and a space.
    """

    gives = "surprisal"
    tokens_at_once = BATCH

    @staticmethod
    def work(units: int) -> int:
        return units * units

    def table(self, sentences: list[str], advance: Advance) -> tuple[Array, int]:
        alone = [self._tokens(sentence) for sentence in sentences]
        following = [self._tokens_after_a_space(sentence) for sentence in sentences]
        too_long = sum(max(len(one), len(other)) > self._longest for one, other in zip(alone, following, strict=True))
        alone = [tokens[: self._longest] for tokens in alone]
        following = [tokens[: self._longest] for tokens in following]

        size = len(sentences)
        log_alone, log_after = np.zeros(size), np.zeros((size, size))
        with self._torch.inference_mode():
            for a in range(size):
                log_alone[a], first_tokens, cache = self._read_first(alone[a])
                others = {b: following[b] for b in range(size) if b != a and following[b]}
                for batch in _batches(others, 1 + len(alone[a])):
                    log_after[a, batch] = self._read_next([others[b] for b in batch], first_tokens, cache)
                advance(size)
        return (log_alone[np.newaxis, :] - log_after) / math.log(2), too_long

    def _read_first(self, tokens: Tokens) -> tuple[float, Array, Any]:
        """One pass gives ln P(the sentence alone), ln P of each token that could follow it, and the model's state."""
        output = self._network(self._tensor([[self._start, *tokens]]), use_cache=True)
        log_p = output.logits[0].float().log_softmax(-1)
        own = log_p[:-1].gather(1, self._tensor(tokens).unsqueeze(1))
        return float(own.cpu().double().sum()), log_p[-1].cpu().double().numpy(), output.get("cache")

    def _read_next(self, sentences: list[Tokens], first_tokens: Array, cache: Any) -> Array:
        """ln P of each of some sentences, after the one that `_read_first` read."""
        log_p = first_tokens[[tokens[0] for tokens in sentences]]
        # Each token but the last predicts the next. Padding follows them, where a left-to-right model cannot see it.
        lengths = np.array([len(tokens) - 1 for tokens in sentences])
        width = int(lengths.max())
        if width == 0:
            return log_p
        padded = [(tokens + [self._start] * width)[:width] for tokens in sentences]
        rows, places = np.nonzero(np.arange(width) < lengths[:, np.newaxis])

        copies = copy.deepcopy(cache)  # a pass appends to its cache
        copies.reorder_cache(self._tensor([0] * len(sentences)))
        logits = self._logits_at(self._tensor(rows), self._tensor(places), self._tensor(padded), copies)
        predicted = self._tensor([token for tokens in sentences for token in tokens[1:]])
        each = logits.float().log_softmax(-1).gather(1, predicted.unsqueeze(1))
        return log_p + np.bincount(rows, each.cpu().numpy().ravel(), len(sentences))

    def _logits_at(self, rows: Any, places: Any, inputs: Any, cache: Any) -> Any:
        """The output layer is half of a small model's work, so the padding is taken out before it.

        A hook does that, and not a call of the layer, since some models scale or cap what it gives.
        """

        def without_padding(_layer: Any, arguments: tuple[Any, ...]) -> tuple[Any]:
            return (arguments[0][rows, places].unsqueeze(0),)

        with self._network.get_output_embeddings().register_forward_pre_hook(without_padding):
            return self._network(inputs, cache=cache, use_cache=True).logits[0]

    def _is_sound(self, first: Tokens, second: Tokens) -> bool:
        """Whether reading sentences in turn, through the cache and in a batch, gives what reading them at once does."""
        following = [second, first, second[:2]]
        with self._torch.inference_mode():
            log_first, first_tokens, cache = self._read_first(first)
            if cache is None:
                return False
            in_turn = log_first + self._read_next(following, first_tokens, cache)
            if not self._agree(in_turn, np.array([self._read_first(first + own)[0] for own in following])):
                return False
            # Mamba drops its recurrent state, which may hardly show here. A state that is read passes NaN on.
            states = [state for layer in cache.layers for state in getattr(layer, "recurrent_states", {}).values()]
            spoilt = [state.fill_(math.nan) for state in states if state is not None]
            return not spoilt or bool(np.isnan(self._read_next([second], first_tokens, cache)).all())


def _batches(sentences: dict[int, Tokens], before: int) -> Iterator[list[int]]:
    """The sentences' numbers, with like lengths together. Each sentence also takes room for `before` tokens."""
    batch: list[int] = []
    for number in sorted(sentences, key=lambda number: len(sentences[number])):
        if batch and (len(batch) + 1) * (before + len(sentences[number])) > BATCH:
            yield batch
            batch = []
        batch.append(number)
    if batch:
        yield batch
