"""Inline marks, written by markdownify."""

from bs4 import NavigableString, Tag
from markdownify import MarkdownConverter


class Marks(MarkdownConverter):
    def __init__(self) -> None:
        super().__init__(sub_symbol="<sub>", sup_symbol="<sup>")

    def wrap(self, tag: str, markdown: str, href: str = "") -> str:
        """`markdown` as the content of an `a`, `b`, `i`, `del`, `sub`, `sup` or `code`."""
        element = Tag(name=tag, attrs={"href": href})
        element.append(NavigableString(markdown))
        return self.process_tag(element, parent_tags=set())  # type: ignore

    def escape(self, text: str, parent_tags: set[str]) -> str:
        return text
