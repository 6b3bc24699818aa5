"""The search over orderings. Arrays in, numbers out.

Importing any module here but `memory` and `loading` loads Numba, so callers import them where they are used.
"""
