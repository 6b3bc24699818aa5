"""The theory: Centering, the layers of evidence, the features of an ordering, and the metrics over them."""
