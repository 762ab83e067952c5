"""The numbers that describe each run of text to the model. Retrain after any change here.

Every function gives a row for each feature and a column for each run.
"""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from blowsh.content.html.head import Head
from blowsh.content.html.layout import HEADING_LEVELS, Box
from blowsh.content.html.roles import ROLES
from blowsh.content.html.shape import Shape, running
from blowsh.content.html.words import Floats, Ints, Lexicon

Features = NDArray[np.float32]

_TAG_CODES = {"p": 1, "pre": 2, "blockquote": 3, "dd": 4, "dt": 4, "td": 5, "th": 5, "li": 6}
_INLINE_CODES = {
    "code": 1,
    "b": 2,
    "strong": 2,
    "span": 3,
    "i": 4,
    "em": 4,
    "small": 5,
    "cite": 5,
    "time": 6,
    "a": 7,
    "button": 8,
    "label": 8,
}
_ENDINGS = {**dict.fromkeys('.!?"”。！？', 2), ":": 1, ")": -1, "]": -2, "…": -2}
_CHARACTER_KINDS = (",", ".", "0123456789", "ABCDEFGHIJKLMNOPQRSTUVWXYZ", " ", "|/:")
_KIND_OF_BYTE = bytes(
    next((n for n, kind in enumerate(_CHARACTER_KINDS, 1) if chr(byte) in kind), 0)
    for byte in range(256)
)
_PAGE_TYPES = ("NewsArticle", "Article", "BlogPosting", "Product", "DiscussionForumPosting")
_PAGE_ROLES = [ROLES.index(role) for role in ("post", "item", "docs", "main", "section")]
_LABEL_CHARS = 40
_REGION_SIZES = (0, 200, 1000, 4000)
_NO_SUCH_ANCESTOR = 2.0


@dataclass(frozen=True, slots=True)
class Description:
    features: Features
    path: Ints
    """The same for runs reached by the same tags and classes, which usually share their fate."""


def describe_runs(
    shape: Shape, head: Head, title: Box | None, names: Lexicon, openings: Lexicon
) -> Description:
    """Each run's own text, its neighbours, the boxes around it and the page as a whole."""
    size, count = shape.size, len(shape.size)
    # Prose is unlinked text beyond the length of a label.
    prose = np.maximum(size - shape.linked - _LABEL_CHARS, 0)
    amounts = np.array([size, prose, shape.linked, shape.pictures])
    all_chars, all_prose = size.sum() + 1, prose.sum() + 1
    core = _densest_box(shape, prose)
    title_at = title.start if title else 0
    in_boxes = shape.totals(amounts)

    index = np.arange(count)
    sums = running(amounts)
    before = sums[:, :-1] - sums[:, np.maximum(index - 3, 0)]
    after = sums[:, np.minimum(index + 4, count)] - sums[:, 1:]
    pairs = shape.style[shape.parent[shape.box]] * len(shape.styles) + shape.style[shape.box]
    path = np.unique(pairs, return_inverse=True)[1]
    path_prose = np.bincount(path, prose) / all_prose
    teaser = head.metadata.get("description", "")[:30]
    page = np.array(
        [
            all_prose,
            all_prose / all_chars,
            in_boxes[1, core] / all_prose,
            path_prose.max(),
            *(shape.roles[_PAGE_ROLES].sum(axis=1) / count),
            head.kind == "article",
            *(f'"{kind}"' in head.linked_data for kind in _PAGE_TYPES),
        ]
    )
    in_comments = shape.within(shape.with_role("comment") & (in_boxes[0] < 0.97 * all_chars)) > 0
    told = running(prose * ~in_comments)
    rows: tuple[Any, ...] = (
        _own_text(shape),
        openings.judge(shape.opening_words),
        [
            path_prose[path],
            np.bincount(path)[path],
            np.minimum(index - shape.start[core], 0) + np.maximum(index + 1 - shape.end[core], 0),
            before[1],
            after[1],
            (before[2] + after[2]) / (before[0] + after[0] + 1),
            sums[1, :-1] / all_prose,
            sums[0, :-1] / all_chars,
            index - title_at if title else np.full(count, 10_000),
            (sums[1, :-1] - sums[1, title_at]) / all_prose,
            np.where(in_comments, told[:-1] - told[title_at], -1),
            np.where(prose > 0, shape.linked / size, -1),
            [text.startswith(teaser) for text in shape.texts] if teaser else np.full(count, -1),
        ],
        _surroundings(shape, in_boxes, names, core, title_at),
        np.broadcast_to(page[:, None], (len(page), count)),
    )
    return Description(np.concatenate(rows, dtype=np.float32), path)


def _own_text(shape: Shape) -> list[Any]:
    texts, size = shape.texts, shape.size
    kinds = np.frombuffer("".join(texts).encode("ascii", "replace").translate(_KIND_OF_BYTE), "u1")
    is_kind = kinds == np.arange(1, len(_CHARACTER_KINDS) + 1, dtype="u1")[:, None]
    commas, stops, digits, capitals, spaces, rules = np.add.reduceat(
        is_kind, size.cumsum() - size, axis=1, dtype=np.int32
    )
    repeats = Counter(texts)
    tags = [(_TAG_CODES.get(tag, 7), HEADING_LEVELS.get(tag, 0)) for tag, _ in shape.styles]
    holders = [run.nodes[0].parent for run in shape.layout.runs]
    return [
        size,
        shape.linked / size,
        shape.control / size,
        [-2 if text[-3:] == "..." else _ENDINGS.get(text[-1], 0) for text in texts],
        commas + stops,
        digits / size,
        capitals / (spaces + 1),
        rules,
        size / (spaces + 1),
        list(map(repeats.__getitem__, texts)),
        *np.array(tags)[shape.style[shape.box]].T,
        [0 if holder is None else _INLINE_CODES.get(holder.tag or "", 0) for holder in holders],
        [len(run.nodes) for run in shape.layout.runs],
        shape.pictures,
    ]


def _surroundings(
    shape: Shape, in_boxes: Floats, names: Lexicon, core: int, title_at: int
) -> Floats:
    start, end = shape.start, shape.end
    chars, prose, linked, pictures = in_boxes
    runs = end - start
    share = (prose + chars / 10) / (prose[0] + chars[0] / 10)
    chars = chars + 1
    holds_core = (start <= start[core]) & (end >= end[core])
    holds_title = (start <= title_at) & (title_at < end)
    opinions = names.judge(shape.name_words)[:, shape.style]
    # A name on a wrapper of the whole page says nothing about any part of it.
    is_part = share < 0.7
    landmarks = [holds_core, holds_title, runs > 1, chars > 600, shape.style > 0]
    suspects = [opinions[0] < -0.15, opinions[0] < -0.3, opinions[1] < -0.08, opinions[1] < -0.2]
    wanted = np.concatenate([landmarks, suspects & is_part, [opinions[2] > 0.2], shape.roles])
    nearest = shape.nearest(wanted)[:, shape.box]
    with_core, with_title, group, region, own = nearest[: len(landmarks)]
    marked = nearest[len(landmarks) :]

    places = len(shape.size) + 1
    inherited = [
        (np.bincount(start, score, places) - np.bincount(end, score, places)).cumsum()[:-1]
        for score in opinions[4:] * (is_part & ~holds_core)
    ]
    style_count = np.bincount(shape.style)[shape.style]
    rows = [
        shape.within(~holds_core),
        chars[with_core] / chars[0],
        chars[with_title] / chars[0],
        share[with_title],
        share[group],
        linked[group] / chars[group],
        chars[group] / runs[group],
        runs[group],
        pictures[group] / runs[group],
        style_count[group],
        np.arange(places - 1) - start[group],
        end[group] - np.arange(places - 1),
        linked[region] / chars[region],
        prose[region] / chars[region],
        style_count[region],
        *inherited,
    ]
    shares = np.where(marked > 0, share[marked], _NO_SUCH_ANCESTOR)
    return np.concatenate([rows, opinions[:4, own], opinions[:4, group], shares])


def describe_context(shape: Shape, described: Description, chances: Floats) -> Features:
    """For a second opinion on each run: the first opinions on it and on the text around it."""
    size, count = shape.size, len(shape.size)
    amounts = np.array([size, size * chances])
    chars, kept = shape.totals(amounts)
    all_kept = kept[0] + 1
    is_group = shape.end - shape.start > 1
    sized = (chars >= np.array(_REGION_SIZES)[:, None]) & is_group
    bodies = kept > np.array([[0.5], [0.85]]) * all_kept
    regions = shape.nearest(np.concatenate([sized, bodies]))[:, shape.box]

    index, path = np.arange(count), described.path
    sums = running(amounts)
    before = sums[:, :-1] - sums[:, np.maximum(index - 5, 0)]
    after = sums[:, np.minimum(index + 6, count)] - sums[:, 1:]
    padded = np.concatenate([[0], chances, [0]])
    path_kept = np.bincount(path, amounts[1])
    rows = [
        chances,
        padded[:-2],
        padded[2:],
        before[1] / (before[0] + 1),
        after[1] / (after[0] + 1),
        sums[1, :-1] / all_kept,
        1 - sums[1, 1:] / all_kept,
        np.full(count, all_kept),
        np.full(count, all_kept / chars[0]),
        np.full(count, path_kept.max() / all_kept),
        path_kept[path] / all_kept,
        (path_kept / np.bincount(path, size))[path],
        shape.within(~bodies[0]),
        shape.within(~bodies[1]),
    ]
    around = (kept[regions] / chars[regions], kept[regions] / all_kept)
    return np.concatenate([rows, *around, described.features], dtype=np.float32)


def _densest_box(shape: Shape, prose: Ints) -> int:
    """The box with the most prose close beneath it."""
    scores = np.zeros(len(shape.parent))
    boxes, amounts = shape.box, np.minimum(prose, 600)
    for weight in (0.9, 1, 0.6, 0.3):
        scores += weight * np.bincount(boxes, amounts, len(scores))
        amounts = amounts * (boxes > 0)
        boxes = shape.parent[boxes]
    return int(scores.argmax())
