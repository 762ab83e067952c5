"""Telling the links and buttons that operate a page from those that are part of its text."""

import re

from selectolax.lexbor import LexborNode

from blowsh.content.markdown.escape import one_line
from blowsh.content.markdown.targets import Attributes

_PERMALINK_CLASSES = frozenset({"headerlink", "hash-link", "anchorjs-link", "anchor-link"})
_PERMALINK_TEXT = re.compile(r"[#¶§🔗⚓↩↑^\ufe0e\ufe0f]+|permalink|link to this \w+", re.IGNORECASE)
COPY_LABEL = re.compile(r"copy(?: code| to clipboard)?(?: ?copied!?)?|copied!?", re.IGNORECASE)
_SHORT_TEXT_NODES = 12


def short_text(node: LexborNode) -> str:
    """The text of a small element. Reading large ones could take quadratic time."""
    pieces = []
    for count, inner in enumerate(node.traverse(include_text=True)):
        if count == _SHORT_TEXT_NODES:
            return ""
        pieces.append(inner.text_content or "")
    return one_line("".join(pieces))


def is_permalink(text: str, attributes: Attributes, *, in_heading: bool) -> bool:
    if attributes.get("role") == "doc-backlink" and not in_heading:
        return True
    if _PERMALINK_TEXT.fullmatch(text):
        return True
    return len(text) == 1 and not _PERMALINK_CLASSES.isdisjoint(
        (attributes.get("class") or "").split()
    )
