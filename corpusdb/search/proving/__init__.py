"""Proving the best ordering of a text that is too long for the dynamic programme.

| Module | Job |
|---|---|
| `tours`, `pairs` | variables and constraints for costs of scope `next`, and of scope `before` |
| `turns` | what `coherence` and the transitions add to a tour |
| `programme` | joins them into one programme in zeros and ones |
| `relaxation` | solves its linear relaxation with HiGHS, and works out in whole numbers what that proves |
| `branch_and_cut` | the search |
"""
