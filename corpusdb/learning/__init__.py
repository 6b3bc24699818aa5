"""Learning a metric from references."""
