"""`export`: writing a corpus out, or handing its texts to people."""
