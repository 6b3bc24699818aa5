"""Plain text and Markdown, and cutting them into sentences."""
