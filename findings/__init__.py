"""`make findings`: every figure in docs/findings.md, from the public corpora and through the public API alone."""
