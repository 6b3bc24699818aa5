"""`remove`: taking out a corpus, some texts or some people's work, and purging it."""
