"""Inline marks, written by markdownify."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

from markdownify import MarkdownConverter

_Rule = Callable[[Mapping[str, str], str, frozenset[str]], str]


class _Converter(MarkdownConverter):
    if TYPE_CHECKING:  # Public in markdownify, but missing from its stubs.

        def get_conv_fn_cached(self, tag_name: str) -> _Rule: ...


_CONVERTER = _Converter(sub_symbol="<sub>", sup_symbol="<sup>")


def marked(tag: str, markdown: str, href: str = "") -> str:
    """`markdown` as the content of an `a`, `b`, `i`, `del`, `sub`, `sup` or `code`."""
    # The rule is called directly: even a one-element soup for each mark doubles the time of
    # the whole conversion, from under three lexbor parses of the page to over five.
    return _CONVERTER.get_conv_fn_cached(tag)({"href": href}, markdown, frozenset())
