"""The studies, whose findings end up in papers."""
