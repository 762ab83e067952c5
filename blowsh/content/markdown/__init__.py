"""Making Markdown from HTML, and reading Markdown text."""
