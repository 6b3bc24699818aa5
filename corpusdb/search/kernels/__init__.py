"""The compiled loops. They hold no Python objects and release the GIL, so threads run them in parallel."""
