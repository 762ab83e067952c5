"""HTML as a Document: what is visible, what is the main content, what stands in the way."""
