"""The site's frame, as far as the markup says so outright: header, menus, footer and banners."""

import re

from blowsh.content.html.layout import Layout

_FRAME_TAGS = frozenset({"nav", "header", "footer", "aside", "dialog"})
_CONTENT_TAGS = frozenset({"main", "article"})
_FRAME_NAME = re.compile(
    r"(?<!\S)(?:(?:site|main|top|page|global)[-_]?)?"
    r"(?:nav|navbar|navigation|menu|header|footer|sidebar|breadcrumbs?|contentinfo|banner|ads?"
    r"|advert(?:isement)?)(?!\S)"
    r"|(?:cookie|consent|gdpr)s?[-_]?(?:banner|bar|notice|consent|popup|modal|dialog|law)",
    re.IGNORECASE,
)
_CONSENT_NAME = re.compile(r"cookie|consent", re.IGNORECASE)
_CONSENT_WORDING = re.compile(r"\b(?:we|site|website) uses? cookies|accept (?:all|cookies)", re.I)
_NOTE_NAME = re.compile(r"note|admonition|callout|warning|tip", re.IGNORECASE)


def frame_runs(layout: Layout, names: list[str]) -> list[bool]:
    """For each run, whether it belongs to the frame."""
    in_frame: list[bool] = []
    in_content: list[bool] = []
    for index, box in enumerate(layout.boxes):
        is_root = box.parent < 0
        inside = not is_root and in_content[box.parent]
        in_content.append(inside or box.tag in _CONTENT_TAGS)
        if is_root or box.tag == "main" or box.start == box.end:
            in_frame.append(False)
        else:
            in_frame.append(in_frame[box.parent] or _is_frame(layout, index, names[index], inside))
    return [in_frame[run.box] for run in layout.runs]


def _is_frame(layout: Layout, index: int, name: str, in_content: bool) -> bool:
    box = layout.boxes[index]
    if box.tag == "nav":
        return True
    if _CONSENT_NAME.search(name):
        opening = layout.runs[box.start : min(box.end, box.start + 3)]
        if any(_CONSENT_WORDING.search(run.text) for run in opening):
            return True
    # An article's own header, footer and asides are part of it, as is a section named "navigation".
    if in_content or box.tag in ("section", "p", "tr", "td", "th", "h1", "h2", "h3"):
        return False
    if box.tag in _FRAME_TAGS:
        is_credit = layout.boxes[box.parent].tag in ("blockquote", "section", "li", "figure")
        return not is_credit and not _NOTE_NAME.search(name)
    return _FRAME_NAME.search(name) is not None
