"""What several studies need. Studies import this, and never each other."""
