"""Working with annotation: measuring it, searching it, and comparing annotators."""
