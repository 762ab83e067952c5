"""A Document without its link targets or images."""

from dataclasses import replace

from blowsh.content.document import Document
from blowsh.content.markdown.inline import strip_targets


def without_targets(document: Document, *, links: bool, media: bool) -> Document:
    """`data:` URIs go whatever the options say."""
    if document.form != "markdown":
        return document
    blocks = (
        block
        if block.kind in ("code", "raw") or (links and media and "data:" not in block.text)
        else replace(block, text=strip_targets(block.text, links=links, media=media))
        for block in document.blocks
    )
    return replace(document, blocks=tuple(block for block in blocks if block.text.strip()))
