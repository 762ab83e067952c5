"""Cutting the tree down to the page's main content."""

from blowsh.content.html.layout import Layout
from blowsh.content.html.title import Title


def keep_main_content(layout: Layout, title: Title) -> None:
    for box in layout.boxes:
        if box.tag in ("nav", "footer", "aside"):
            box.node.decompose(recursive=False)
