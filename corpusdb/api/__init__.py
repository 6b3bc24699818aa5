"""The commands that have not yet moved to `services/`, with their tables and figures."""

