"""Pages that tell one story, around which everything else is trimming."""

import re

import numpy as np

from blowsh.content.html.head import Head
from blowsh.content.html.layout import Box
from blowsh.content.html.shape import Flags, Shape
from blowsh.content.html.words import Floats

_STORY_TYPE = re.compile(r'(?:Article|"BlogPosting)"')
_DISCUSSION_TYPE = re.compile(r"ForumPosting|QAPage")
_THREAD_PATH = re.compile(
    r"/(?:t|threads?|topics?|questions|forums?|comments)/|viewtopic|showthread"
)
_MIN_STORY_CHARS = 300
_MIN_WHOLE_STORY_CHARS = 1000
_MIN_SHARE_IN_ONE_BOX = 0.6
_BODY_SHARE = 0.9
_MAX_CAPTION_CHARS = 500
_MAX_LINKED_SHARE = 0.7
_CLOSING_RUNS = 3
_MAX_PLEA_CHARS = 250
_PLEA = re.compile(
    r"(?:^|[.!?] )(?:(?:Follow|Like) .{1,60} on (?:Twitter|X\b|Facebook|Instagram|LinkedIn)"
    r"|(?:Sign up|Subscribe) .{0,60}\bnewsletter)"
)
_TEASER_TAGS = ("p", "h2", "h3", "h4", "h5")
# The chances that a run needs: anywhere, as a caption, and outside the story's body.
_LIKELY, _VERY_LIKELY, _SURE = 0.6, 0.8, 0.9
_NUMBERED_FIGURE = re.compile(r"(?:fig(?:ure|\.)?|table|chart|listing|example) ?\d", re.IGNORECASE)


def is_thread(head: Head) -> bool:
    return bool(_THREAD_PATH.search(head.path) or _DISCUSSION_TYPE.search(head.linked_data))


def declares_a_story(head: Head) -> bool:
    is_declared = head.kind == "article" or _STORY_TYPE.search(head.linked_data) is not None
    return is_declared and not is_thread(head)


def reader_comments(shape: Shape, title: Box | None, chances: Floats) -> Flags:
    """The runs of the comments, if the story has text enough without them."""
    in_comments = shape.within(shape.with_role("comment") & ~_holds_title(shape, title)) > 0
    story_chars = shape.size[(chances > _LIKELY) & ~in_comments].sum()
    return in_comments if story_chars > _MIN_STORY_CHARS else np.zeros_like(in_comments)


def other_stories(shape: Shape, title: Box | None, chances: Floats) -> Flags:
    """The runs of the other `<article>`s, if the one with the title tells a whole story."""
    is_article = shape.with_tag("article")
    own = np.flatnonzero(is_article & _holds_title(shape, title))
    if (
        not own.size
        or shape.totals(shape.size * (chances > _LIKELY))[own[-1]] < _MIN_WHOLE_STORY_CHARS
    ):
        return np.zeros(len(chances), dtype=bool)
    is_apart = (shape.end <= shape.start[own[-1]]) | (shape.start >= shape.end[own[-1]])
    return shape.within(is_article & is_apart) > 0


def tickers(shape: Shape, title: Box | None, keep: Flags) -> Flags:
    """The runs of lists of links that end above the headline, if a whole story follows it."""
    if not title or shape.size[title.end :] @ keep[title.end :] < _MIN_WHOLE_STORY_CHARS:
        return np.zeros_like(keep)
    is_above = shape.with_tag("ul", "ol") & (shape.end <= title.start)
    return shape.within(is_above & (shape.totals(shape.linked) > 0)) > 0


def closing_pleas(shape: Shape, keep: Flags) -> Flags:
    """The short lines at a story's end that ask the reader to follow or subscribe."""
    pleas = np.zeros_like(keep)
    if shape.size @ keep >= _MIN_WHOLE_STORY_CHARS:
        for run in np.flatnonzero(keep)[-_CLOSING_RUNS:].tolist():
            if shape.linked[run] and shape.size[run] <= _MAX_PLEA_CHARS:
                pleas[run] = _PLEA.search(shape.texts[run]) is not None
    return pleas


def without_trimmings(shape: Shape, chances: Floats, keep: Flags) -> Flags:
    """Where one box holds most of the kept text, the rest needs better odds to stay."""
    mass = shape.size * chances * keep
    holder = shape.parent[shape.box]
    by_holder = np.bincount(holder, mass)
    if by_holder.max() <= _MIN_SHARE_IN_ONE_BOX * mass.sum():
        return keep
    held, chars, linked = shape.totals(np.array([mass, shape.size, shape.linked]))
    body = np.flatnonzero(held >= _BODY_SHARE * held[0])[-1]
    needed = np.full(len(keep), _SURE)
    needed[shape.start[body] : shape.end[body]] = _LIKELY
    in_body = (shape.start >= shape.start[body]) & (shape.end <= shape.end[body])
    is_listed = shape.within(in_body & shape.with_tag("ul") & (2 * linked < chars)) > 0
    is_paragraph = (holder == by_holder.argmax()) & shape.with_tag("p")[shape.box]
    needed[is_listed | is_paragraph] = 0
    is_caption = shape.within(shape.with_role("caption") & (chars < _MAX_CAPTION_CHARS)) > 0
    for run in np.flatnonzero(is_caption).tolist():
        is_cited = _NUMBERED_FIGURE.match(shape.texts[run])
        needed[run] = 0 if is_cited else max(needed[run], _VERY_LIKELY)
    # A line that is one link advertises another story, unless the text before leads up to it.
    is_link = (shape.linked > _MAX_LINKED_SHARE * shape.size) & shape.with_tag(*_TEASER_TAGS)[
        shape.box
    ]
    for run in np.flatnonzero(is_link & keep).tolist():
        if not shape.texts[run - 1].endswith(":") and not shape.texts[run].startswith("http"):
            needed[run] = 1
    # Quotations and steps look like trimmings to the model, but in the body they are the story.
    is_told = shape.with_tag("blockquote") | (shape.with_tag("ol") & (linked == 0))
    trimmed: Flags = (keep & (chances > needed)) | (shape.within(in_body & is_told) > 0)
    return trimmed if shape.size[trimmed].sum() > _MIN_STORY_CHARS else keep


def _holds_title(shape: Shape, title: Box | None) -> Flags:
    title_at = title.start if title else 0
    return (shape.start <= title_at) & (title_at < shape.end)
