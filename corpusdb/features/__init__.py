"""What a metric can count or measure in an ordering."""
