"""The site's frame, as far as the markup says so outright: header, menus, footer and banners."""

import re

import numpy as np

from blowsh.content.html.shape import Flags, Shape

_FRAME_TAGS = frozenset({"nav", "header", "footer", "aside", "dialog"})
_FRAME_NAMES = frozenset(
    prefix + name
    for prefix in ("", *(a + b for a in ("site", "main", "top", "page", "global") for b in "-_"))
    for name in (
        *("nav", "navbar", "navigation", "menu", "header", "footer", "sidebar", "breadcrumb"),
        *("breadcrumbs", "contentinfo", "banner", "ad", "ads", "advert", "advertisement"),
    )
) | {"mainnav", "mainmenu", "topnav", "topmenu", "siteheader", "sitefooter", "pagefooter"}
_BANNER_NAME = re.compile(
    r"(?:cookie|consent|gdpr)s?[-_]?(?:banner|bar|notice|consent|popup|modal|dialog|law)"
)
_CONSENT_WORDING = re.compile(r"\b(?:we|site|website) uses? cookies|accept (?:all|cookies)", re.I)
_NOTE_NAME = re.compile(r"note|admonition|callout|warning|tip")
_CREDITING_TAGS = ("blockquote", "section", "li", "figure")
_MARKED, _ABOUT_CONSENT = 1, 2
_NEVER_FRAME_TAGS = frozenset({"main", "section", "p", "tr", "td", "th", "h1", "h2", "h3"})


def frame_runs(shape: Shape) -> Flags:
    """For each run, whether it belongs to the frame."""
    kinds = np.array([_kind(tag, name.lower()) for tag, name in shape.styles])[shape.style]
    boxes, runs = shape.layout.boxes, shape.layout.runs
    is_content = shape.with_tag("main", "article")
    # An article's own header, footer and asides are part of it, as is a quotation's credit.
    is_frame = (kinds & _MARKED > 0) & (shape.nearest(is_content[None])[0, shape.parent] == 0)
    for index in np.flatnonzero(kinds).tolist():
        box = boxes[index]
        examined = 3 if kinds[index] & _ABOUT_CONSENT else 0
        opening = runs[box.start : min(box.end, box.start + examined)]
        if box.tag == "nav" or any(_CONSENT_WORDING.search(run.text) for run in opening):
            is_frame[index] = True
        elif box.tag in _FRAME_TAGS and boxes[box.parent].tag in _CREDITING_TAGS:
            is_frame[index] = False
    decisive = shape.nearest((is_frame | shape.with_tag("main"))[None])[0]
    in_frame: Flags = is_frame[decisive[shape.box]]
    return in_frame


def _kind(tag: str, name: str) -> int:
    about_consent = "cookie" in name or "consent" in name or "gdpr" in name
    if tag in _FRAME_TAGS:
        is_marked = tag == "nav" or not _NOTE_NAME.search(name)
    else:
        is_named = not _FRAME_NAMES.isdisjoint(name.split())
        is_banner = about_consent and _BANNER_NAME.search(name) is not None
        is_marked = (is_named or is_banner) and tag not in _NEVER_FRAME_TAGS
    return _MARKED * is_marked + _ABOUT_CONSENT * (about_consent and tag != "main")
