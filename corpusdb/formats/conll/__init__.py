"""Annotated running text: CoNLL-U, CoNLL-2012, and the clusters that coreference resolvers write."""
