"""The methods of `Database` and their result classes, one module for each area.

A method is the one declaration of its command: see `runner.py`.

A method imports its service when it is called, so that a command loads only what it needs. For the same reason a
result class inherits from its service's finding only under `TYPE_CHECKING`. That shows its fields to editors and to
mypy, and at run time `Result` reads them from the finding.
"""
