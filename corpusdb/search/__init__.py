"""The search over orderings. Arrays in, numbers out.

Importing any module but `memory`, `progress` and `loading` loads Numba, so callers import them where they are used.
"""
