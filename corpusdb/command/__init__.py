"""What all commands share: their declaration, their result, and the workspace in which they run."""
