"""Fine-tuning the network on a corpus's references, in a way that can be interrupted and taken up again."""

import itertools
import json
import math
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from corpusdb.arrays import Array
from corpusdb.files import replacing
from corpusdb.model import digest
from corpusdb.models.annotators import loading
from corpusdb.models.encoder.folders import safetensors
from corpusdb.models.encoder.network import Network, Tokens, passes, torch
from corpusdb.models.learning.examples import Example

BATCH = 8  # passes to a step
SAVE_SECONDS = 120  # the most work that a kill can lose
_PATIENCE = 2  # epochs without a gain
_EPOCHS, _MOST_EPOCHS, _FEWEST_STEPS = 4, 10, 200
_WARM_UP = 0.05  # of the steps
_HEADS_RATE = 1e-3


class _Text(NamedTuple):
    """`before[a, b]` is the share of the references that put a before b."""

    sentences: list[Tokens]
    before: Array

    @property
    def size(self) -> int:
        return sum(map(len, self.sentences))


def _learning_rate(width: int) -> float:
    """1.5e-4 at MiniLM's width of 384, and at BERT's of 768 the 5e-5 that is usual there."""
    return min(1.5e-4 * (384 / width) ** 1.5, _HEADS_RATE)


class Training:
    """AdamW with a linear decay, on the logistic loss of all pairs. It keeps the epoch that does best on `held_out`.

    Unfinished work is kept in the file `state`, for the same `job` alone. `accuracies` has, for each finished epoch,
    the share of a held-out text's pairs that the network put in the references' order.
    """

    def __init__(
        self,
        network: Network,
        texts: Sequence[Example],
        held_out: Sequence[Example],
        epochs: int | None,
        seed: int,
        state: Path,
        job: int,
    ) -> None:
        self._network, self._seed, self._state, self._job = network, seed, state, str(job)
        self.too_long = 0  # sentences that were cut
        self._texts, self._held_out = ([self._read(example) for example in own] for own in (texts, held_out))
        pieces = sum(len(list(passes(text.sentences, range(len(text.sentences))))) for text in self._texts)
        self._per_epoch = math.ceil(pieces / BATCH)
        self.epochs = epochs or min(max(_EPOCHS, math.ceil(_FEWEST_STEPS / self._per_epoch)), _MOST_EPOCHS)
        self.steps, self.done = self.epochs * self._per_epoch, 0
        self.accuracies: list[float] = []

        self._weights = {name: own for name, own in network.modules.named_parameters() if own.requires_grad}
        self._best = {name: own.detach().clone() for name, own in self._weights.items()}
        self._rates = [_learning_rate(network.base.config.hidden_size), _HEADS_RATE]
        parts = ([own for own in part.parameters() if own.requires_grad] for part in (network.base, network.heads))
        self._optimiser = torch.optim.AdamW([{"params": part} for part in parts], fused=True)
        self._resume()

    def _read(self, example: Example) -> _Text:
        sentences, too_long = self._network.tokens(example.evidence.sentences or ())
        self.too_long += too_long
        places = np.argsort(example.references, axis=1)
        before = np.sum([own[:, None] < own for own in places], axis=0) / len(places)
        return _Text(sentences, before.astype(np.float32))

    @property
    def is_finished(self) -> bool:
        is_stale = len(self.accuracies) - self.best_epoch >= _PATIENCE
        return len(self.accuracies) == self.epochs or is_stale

    @property
    def best_epoch(self) -> int:
        """It counts from 1. Of equally good epochs it is the last, which has had more of the training."""
        return max(range(1, len(self.accuracies) + 1), key=lambda n: (self.accuracies[n - 1], n), default=0)

    def seconds_left(self) -> float:
        """An estimate, from the time that one step's texts take."""
        first, *timed = self._pieces(0)[: BATCH + 1]
        with torch.random.fork_rng(devices=[]):
            self._network.modules.train()
            self._loss(first).backward()  # the first pass also sets things up
            start = time.monotonic()
            for text in timed:
                self._loss(text).backward()
        per_token = (time.monotonic() - start) / max(sum(text.size for text in timed), 1)
        return per_token * sum(text.size for text in self._texts) * (self.steps - self.done) / self._per_epoch

    def run(self, advance: Callable[[float], None]) -> None:
        """Train to the end, and leave the network at its best epoch. `advance` hears of each step."""
        try:
            with torch.random.fork_rng(devices=[]):
                while not self.is_finished:
                    self._epoch(len(self.accuracies), advance)
        finally:  # after Ctrl-C too
            self._save()
        self._network.modules.eval().load_state_dict(self._best, strict=False)

    def _pieces(self, epoch: int) -> list[_Text]:
        """The texts in a random order. One that is too long for a pass is dealt into pieces, anew in each epoch."""
        random, pieces = np.random.default_rng(digest("epoch", self._seed, epoch)), []
        for text in self._texts:
            for own in passes(text.sentences, random.permutation(len(text.sentences)).tolist()):
                pieces.append(_Text([text.sentences[at] for at in own], text.before[np.ix_(own, own)]))
        return [pieces[at] for at in random.permutation(len(pieces))]

    def _epoch(self, epoch: int, advance: Callable[[float], None]) -> None:
        pieces, saved_at = self._pieces(epoch), time.monotonic()
        batches = (pieces[at :: self._per_epoch] for at in range(self._per_epoch))
        self._network.modules.train()
        for batch in itertools.islice(batches, self.done - epoch * self._per_epoch, None):
            self._step(batch)
            advance(1)
            if time.monotonic() - saved_at > SAVE_SECONDS:
                self._save()
                saved_at = time.monotonic()
        self._network.modules.eval()
        accuracy = float(np.mean([self._accuracy(text) for text in self._held_out]))
        if accuracy >= max(self.accuracies, default=0):
            self._best = {name: own.detach().clone() for name, own in self._weights.items()}
        self.accuracies.append(accuracy)

    def _step(self, batch: Sequence[_Text]) -> None:
        torch.manual_seed(digest("step", self._seed, self.done))  # so that an interruption changes nothing
        self._optimiser.zero_grad()
        for text in batch:
            (self._loss(text) / len(batch)).backward()
        torch.nn.utils.clip_grad_norm_(self._weights.values(), 1.0)
        share = min((self.done + 1) / (_WARM_UP * self.steps), 1) * (1 - self.done / self.steps)
        for group, rate in zip(self._optimiser.param_groups, self._rates, strict=True):
            group["lr"] = rate * share
        self._optimiser.step()
        self.done += 1

    def _loss(self, text: _Text) -> Any:
        """The mean over the text's pairs, so that each text counts the same."""
        odds, size = self._network.log_odds(self._network.vectors(text.sentences)), len(text.sentences)
        before = torch.as_tensor(text.before, device=self._network.device)
        return -(before * torch.nn.functional.logsigmoid(odds)).sum() / max(size * (size - 1) / 2, 1)

    def _accuracy(self, text: _Text) -> float:
        return float((text.before * (np.sign(self._network.table(text.sentences)) + 1) / 2).sum() / text.before.sum())

    def _save(self) -> None:
        tensors: dict[str, Any] = {}
        for name, own in self._weights.items():
            parts = {"now": own.detach(), "best": self._best[name], **self._optimiser.state.get(own, {})}
            tensors |= {f"{part} {name}": value.cpu() for part, value in parts.items()}
        about = {"job": self._job, "done": str(self.done), "accuracies": json.dumps(self.accuracies)}
        with replacing(self._state) as scratch:
            safetensors.save_file(tensors, scratch, about)

    def _resume(self) -> None:
        library = loading.library("safetensors", "models")
        try:
            file = library.safe_open(self._state, "pt")
        except (OSError, library.SafetensorError):  # there is no unfinished work, or none that can be read
            return
        with file:
            about = file.metadata() or {}
            if about.get("job") != self._job:
                return
            for key in file.keys():  # noqa: SIM118 (it is no dictionary)
                part, name = key.split()
                value, own = file.get_tensor(key).to(self._network.device, copy=True), self._weights[name]
                if part == "now":
                    own.data.copy_(value)
                elif part == "best":
                    self._best[name] = value
                else:
                    self._optimiser.state[own][part] = value
        self.done, self.accuracies = int(about["done"]), json.loads(about["accuracies"])
