"""A `Document` as Rich output, Markdown, LaTeX, HTML, JSON or CSV, and the canvas for figures."""
