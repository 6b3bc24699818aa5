"""`report`: every study that a corpus allows, as one page."""
