"""HTML handed back as HTML."""

import re

from blowsh.content.document import Block
from blowsh.content.html.visibility import HIDDEN_MARK

_MEDIA_TYPE = r"data:(?:[\w.+-]+/[\w.+-]+)?(?:;[\w=.+-]+){0,4}"
# Base64 ends where its alphabet does; other payloads run to the delimiter that opened them.
_DATA_URIS = tuple(
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"({_MEDIA_TYPE};base64,)(?:[\w+/=%-]|\r?\n(?=[\w+/=]{{20}}))+",
        rf'("{_MEDIA_TYPE}(?<!;base64),)[^"]+',
        rf"('{_MEDIA_TYPE}(?<!;base64),)[^']+",
        rf"(\({_MEDIA_TYPE}(?<!;base64),)[^)]+",
        rf"(&quot;{_MEDIA_TYPE}(?<!;base64),)(?:(?!&quot;)[^\"])+",
    )
)
_HIDDEN_MARK = re.compile(rf' {HIDDEN_MARK}="[^"<>]*"| {HIDDEN_MARK}(?=[ >])')


def source_block(html: str, *, rendered: bool) -> Block:
    """The markup unchanged, but for `data:` payloads and the marks that the browser added."""
    if rendered:
        html = _HIDDEN_MARK.sub("", html)
    if "data:" in html.lower():
        for pattern in _DATA_URIS:
            html = pattern.sub(r"\1…", html)
    return Block("raw", html)
