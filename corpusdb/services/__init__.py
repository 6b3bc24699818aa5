"""One module per job. Each takes a workspace and returns a plain, frozen finding."""
