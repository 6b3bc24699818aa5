"""Grouping an ordering into sentences: `fit --objective grouping` learns how, and `group` applies that.

- `cues`: what the model sees of a sentence, of a cut, and of the number of sentences.
- `search`: the best grouping and the probabilities, by dynamic programming.
- `model`: learning the cues' weights, and cutting by them.
- `fitting`: the objective of `fit`, with its cross-validation.
- `command`: `group`.
"""
