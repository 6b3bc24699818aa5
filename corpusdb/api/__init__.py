"""The methods of `Database`, one module for each area. `cli/` has the same modules, with the commands.

Each method imports its service when it is called, so that a command loads only what it needs.
"""
