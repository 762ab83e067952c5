"""A site, page by page, within budgets and resumable."""
