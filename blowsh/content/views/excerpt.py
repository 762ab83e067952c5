"""A page in a fixed number of characters, for replies that hold several."""

from blowsh.content.document import Document
from blowsh.content.views.focus import focus
from blowsh.content.views.targets import without_targets
from blowsh.content.views.window import window


def focused_excerpt(document: Document, query: str, max_chars: int, *, links: bool) -> str:
    """The passages that best answer `query`; empty if none does."""
    document = without_targets(document, links=links, media=links)
    blocks = focus(document, query, budget=max_chars)
    return window([block.text for block in blocks], 0, max_chars).text.rstrip()
