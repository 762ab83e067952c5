"""An element's text or attribute as a value."""

import re

from selectolax.lexbor import LexborNode

from blowsh.content.html.layout import lay_out
from blowsh.content.html.links import absolute
from blowsh.content.html.tree import attribute

_CANDIDATE = re.compile(r"(^|,\s+|(?<=[\d][wx]),)(\S*[^\s,])")
_ADDRESS_ATTRIBUTES = ("href", "src", "action", "poster", "cite", "data", "data-src", "data-href")


def text_value(node: LexborNode) -> str:
    if node.tag in ("script", "style", "textarea", "title", "select"):
        return node.text().strip()
    return "\n".join(run.text for run in lay_out([node]).runs)


def attribute_value(
    node: LexborNode, name: str, base_url: str, *, is_address: bool = False
) -> str | None:
    if name not in node.attrs:
        return None
    value = attribute(node, name)
    if value[:5].lower() == "data:":
        return value.partition(",")[0][:100] + ",…"
    if name.endswith("srcset"):
        return _CANDIDATE.sub(lambda m: m[1] + (absolute(m[2], base_url) or m[2]), value)
    if value and (is_address or name in _ADDRESS_ATTRIBUTES):
        return absolute(value, base_url) or value
    return value
