"""Pages that tell one story, around which everything else is trimming."""

import re

import numpy as np

from blowsh.content.html.head import Head
from blowsh.content.html.layout import Box
from blowsh.content.html.shape import Flags, Shape
from blowsh.content.html.words import Floats

_STORY_TYPE = re.compile(r'(?:Article|"BlogPosting)"')
_DISCUSSION_TYPE = re.compile(r"ForumPosting|QAPage")
_MIN_STORY_CHARS = 300
_MIN_SHARE_IN_ONE_BOX = 0.6
_BODY_SHARE = 0.8
_MAX_CAPTION_CHARS = 500
_MAX_LINKED_SHARE = 0.7
# The chances that a run needs: anywhere, as a caption, and outside the story's body.
_LIKELY, _VERY_LIKELY, _SURE = 0.6, 0.8, 0.9
_NUMBERED_FIGURE = re.compile(r"(?:fig(?:ure|\.)?|table|chart|listing|example) ?\d", re.IGNORECASE)


def declares_a_story(head: Head) -> bool:
    is_declared = head.kind == "article" or _STORY_TYPE.search(head.linked_data) is not None
    return is_declared and not _DISCUSSION_TYPE.search(head.linked_data)


def reader_comments(shape: Shape, title: Box | None, chances: Floats) -> Flags:
    """The runs of the comments, if the story has text enough without them."""
    title_at = title.start if title else 0
    holds_title = (shape.start <= title_at) & (title_at < shape.end)
    in_comments = shape.within(shape.with_role("comment") & ~holds_title) > 0
    story_chars = shape.size[(chances > _VERY_LIKELY) & ~in_comments].sum()
    return in_comments if story_chars > _MIN_STORY_CHARS else np.zeros_like(in_comments)


def without_trimmings(shape: Shape, chances: Floats, keep: Flags) -> Flags:
    """Where one box holds most of the kept text, the rest needs better odds to stay."""
    mass = shape.size * chances * keep
    if np.bincount(shape.parent[shape.box], mass).max() <= _MIN_SHARE_IN_ONE_BOX * mass.sum():
        return keep
    held, chars = shape.totals(np.array([mass, shape.size]))
    body = np.flatnonzero(held >= _BODY_SHARE * held[0])[-1]
    needed = np.full(len(keep), _SURE)
    needed[shape.start[body] : shape.end[body]] = _LIKELY
    is_caption = shape.within(shape.with_role("caption") & (chars < _MAX_CAPTION_CHARS)) > 0
    for run in np.flatnonzero(is_caption).tolist():
        is_cited = _NUMBERED_FIGURE.match(shape.texts[run])
        needed[run] = 0 if is_cited else max(needed[run], _VERY_LIKELY)
    # A paragraph that is one link advertises another story, unless the text before leads up to it.
    is_link = (shape.linked > _MAX_LINKED_SHARE * shape.size) & shape.with_tag("p")[shape.box]
    for run in np.flatnonzero(is_link & keep).tolist():
        if not shape.texts[run - 1].endswith(":") and not shape.texts[run].startswith("http"):
            needed[run] = 1
    trimmed: Flags = keep & (chances > needed)
    return trimmed if shape.size[trimmed].sum() > _MIN_STORY_CHARS else keep
