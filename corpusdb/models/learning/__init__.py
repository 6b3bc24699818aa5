"""Learning a metric from references. `learner.py` has the steps, and docs/learning.md the method."""
