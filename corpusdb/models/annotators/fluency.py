"""`annotate fluency`: how much a whole text surprises a language model."""

from collections.abc import Mapping

import numpy as np

from corpusdb.arrays import Array
from corpusdb.coherence import measures
from corpusdb.model import Text, TextMeasures
from corpusdb.models.annotators.contract import Advance, Annotation, ignore
from corpusdb.models.annotators.language_model import CausalModel, Tokens


class Fluency(CausalModel):
    """It reads the sentences as they were written, joined by spaces, at the start of a document."""

    gives = measures.FLUENCY
    tokens_at_once = 2048

    def annotate(self, text: Text, centering: Mapping[str, str], advance: Advance = ignore) -> Annotation:
        first, *later = (unit.sentence or "" for unit in text.units)
        sentences = [self._tokens(first), *map(self._tokens_after_a_space, later)]
        with self.reporting_failure(text):
            surprisals = self.surprisals([token for own in sentences for token in own])
            values = measures.of_surprisals(np.split(surprisals, np.cumsum([len(own) for own in sentences])[:-1]))
            rounded = self.rounded(np.array(list(values.values()))).tolist()
        advance(self.work(len(sentences)))
        values = dict(zip(values, rounded, strict=True))
        return Annotation(TextMeasures(text.id, values, text.wording, self.producer, self.version), 0)

    def surprisals(self, tokens: Tokens) -> Array:
        """Of each token, in nats. Windows overlap by half, so a token past the first has half a window before it."""
        room = int(min(self._window, self.tokens_at_once)) - 1  # each window begins with the start of a document
        found = self._read(tokens[:room])
        while (done := len(found)) < len(tokens):
            start = done - room // 2
            found = np.concatenate([found, self._read(tokens[start : start + room])[done - start :]])
        return found

    def _read(self, tokens: Tokens) -> Array:
        with self._torch.inference_mode():
            logits = self._network(self._tensor([[self._start, *tokens]]), use_cache=False).logits[0, :-1].float()
            losses = self._torch.nn.functional.cross_entropy(logits, self._tensor(tokens), reduction="none")
        return losses.cpu().double().numpy()

    def _is_sound(self, first: Tokens, second: Tokens) -> bool:
        """Whether a sentence is read alike, whatever follows it. Passes of one length are rounded alike."""
        return self._agree(self._read(first + second)[: len(first)], self._read(first + second[::-1])[: len(first)])
