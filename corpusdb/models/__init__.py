"""What learns from a corpus, or runs a pretrained model over it."""
