"""The tables and figures of the commands."""
