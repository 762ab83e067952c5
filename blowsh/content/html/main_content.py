"""Deciding which runs of text are the page's main content."""

from typing import NamedTuple

import numpy as np

from blowsh.content.html.frame import frame_runs
from blowsh.content.html.head import Head
from blowsh.content.html.layout import Box, Layout
from blowsh.content.html.model import Model, shipped_model
from blowsh.content.html.shape import Flags, Shape
from blowsh.content.html.stories import (
    closing_pleas,
    declares_a_story,
    other_stories,
    reader_comments,
    tickers,
    without_trimmings,
)
from blowsh.content.html.structures import complete_structures, tag_at
from blowsh.content.html.words import Floats

_MIN_CUT_OFF = 0.2
_RECOVERY_CHANCES = (0.2, 0.1)
_FRAME_DISCOUNT = 0.5
_MIN_COPY_CHARS = 120
_MIN_KEPT_CHARS = 300
_MAX_SIMPLE_PAGE_CLASSES = 12
_MAX_SIMPLE_PAGE_CHARS = 600
_MAX_ADVERT_CHARS = 500
_ADVERT_NAMES = frozenset({
    "ad", "ads", "advert", "advertisement", "ad-banner", "ad-container", "ad-slot", "ad-unit",
    "adsbygoogle", "banner-ad", "sponsored",
})  # fmt: skip


class Choice(NamedTuple):
    keep: list[bool]
    """For each run."""
    notices: tuple[str, ...] = ()


def choose_runs(
    layout: Layout, head: Head, title: Box | None, model: Model | None = None
) -> Choice:
    """`model` stands in for the shipped one in training."""
    if not layout.runs:
        return Choice([])
    shape = Shape(layout)
    in_frame = frame_runs(shape)
    notices: tuple[str, ...] = ()
    if _is_simple(shape):
        keep = _outside_frame(shape, in_frame)
    else:
        chances = (model or shipped_model()).chances(shape, head, title)
        chances = np.where(in_frame, chances * _FRAME_DISCOUNT, chances)
        keep = _likely_runs(shape, in_frame, chances)
        _drop_frame_around_main(shape, in_frame, keep)
        if declares_a_story(head):
            comments = keep & reader_comments(shape, title, chances)
            keep &= ~comments & ~other_stories(shape, title, chances)
            keep &= ~tickers(shape, title, keep)
            keep = without_trimmings(shape, chances, keep)
            keep &= ~closing_pleas(shape, keep)
            # So much talk may be what the reader came for.
            if shape.size[comments].sum() > shape.size[keep].sum():
                notices = ("reader comments were left out; selector=body includes them",)
        _drop_copies(shape, keep)
        complete_structures(shape, in_frame, keep)
    _drop_advertisements(shape, keep)
    if title:
        block = _title_block(layout, title)
        keep[block.start : block.end] = True
    return Choice(keep.tolist(), notices)


def _title_block(layout: Layout, title: Box) -> Box:
    """The title with its subtitle, where a header holds those and nothing else."""
    parent = layout.boxes[title.parent]
    is_pair = parent.tag in ("header", "hgroup") and parent.end - parent.start == 2
    return parent if is_pair and tag_at(layout, parent.end - 1) == "p" else title


def _is_simple(shape: Shape) -> bool:
    """Small or barely styled pages are unlike those the model learnt from, and need no guess."""
    classes = {name.partition(" ")[0] for _, name in shape.styles}
    return len(classes) <= _MAX_SIMPLE_PAGE_CLASSES or shape.size.sum() <= _MAX_SIMPLE_PAGE_CHARS


def _outside_frame(shape: Shape, in_frame: Flags) -> Flags:
    # An unclosed <header> or <nav> swallows the page; its prose gives that away.
    lost = shape.size[in_frame & (shape.size - shape.linked > 200)].sum()
    is_swallowed = lost > max(_MIN_KEPT_CHARS, 5 * shape.size[~in_frame].sum())
    return np.ones_like(in_frame) if is_swallowed or in_frame.all() else ~in_frame


def _likely_runs(shape: Shape, in_frame: Flags, chances: Floats) -> Flags:
    for least in (_cut_off(shape, chances), *_RECOVERY_CHANCES):
        keep = chances >= least
        if shape.size[keep].sum() >= _MIN_KEPT_CHARS:
            return keep
    return _outside_frame(shape, in_frame)


def _cut_off(shape: Shape, chances: Floats) -> float:
    """The chance that gives the best expected F1. An unsure model keeps more."""
    order = np.argsort(-chances)
    found, taken = (chances * shape.size)[order].cumsum(), shape.size[order].cumsum()
    return max(float((found / (taken + found[-1])).max()), _MIN_CUT_OFF)


def _drop_copies(shape: Shape, keep: Flags) -> None:
    """Boxes that only say again what was kept, as carousels and layouts for phones do."""
    if shape.with_tag("pre", "dt").sum() > 1:
        return  # A manual repeats itself on purpose.
    # Text that comes again among its own siblings is a refrain, not a copy.
    first_holder: dict[str, int] = {}
    holders = shape.parent[shape.box].tolist()
    is_copy = np.zeros_like(keep)
    for run in np.flatnonzero(keep).tolist():
        is_copy[run] = first_holder.setdefault(shape.texts[run], holders[run]) != holders[run]
    copied, kept = shape.totals(shape.size * np.array([is_copy, keep]))
    in_copy = shape.within((copied == kept) & (copied > _MIN_COPY_CHARS)) > 0
    keep &= ~in_copy | (shape.within(shape.with_tag("table", "blockquote")) > 0)


def _drop_advertisements(shape: Shape, keep: Flags) -> None:
    """Unless they are most of the text, as on a page of classified ones."""
    is_named = [not _ADVERT_NAMES.isdisjoint(name.split()) for _, name in shape.styles]
    if any(is_named):
        is_small = shape.totals(shape.size) < _MAX_ADVERT_CHARS
        adverts = keep & (shape.within(np.array(is_named)[shape.style] & is_small) > 0)
        if 2 * shape.size[adverts].sum() < shape.size[keep].sum():
            keep &= ~adverts


def _drop_frame_around_main(shape: Shape, in_frame: Flags, keep: Flags) -> None:
    """Where the page marks both its main part and its frame, believe it."""
    marks = np.array([tag == "main" or name.endswith(" main") for tag, name in shape.styles])
    inside = shape.within(marks[shape.style]) > 0
    if keep[inside].any():
        keep &= inside | ~in_frame
