"""The data in a page, as opposed to its text."""
