"""The numbers that describe each run of text to the model. Retrain after any change here.

Every function gives a row for each feature and a column for each run.
"""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from blowsh.content.html.head import Head
from blowsh.content.html.layout import HEADING_LEVELS, Box
from blowsh.content.html.roles import ROLES
from blowsh.content.html.shape import Shape, running
from blowsh.content.html.stories import is_thread
from blowsh.content.html.words import Floats, Ints, Lexicon

Features = NDArray[np.float32]

_TAG_CODES = {"p": 1, "pre": 2, "blockquote": 3, "dd": 4, "dt": 4, "td": 5, "th": 5, "li": 6}
_ENDINGS = {**dict.fromkeys('.!?"”。！？', 2), ":": 1, ")": -1, "]": -2, "…": -2}
_CHARACTER_KINDS = (",", ".", "0123456789", "ABCDEFGHIJKLMNOPQRSTUVWXYZ", " ", "|/:")
_KIND_OF_BYTE = bytes(
    next((n for n, kind in enumerate(_CHARACTER_KINDS, 1) if chr(byte) in kind), 0)
    for byte in range(256)
)
_PAGE_TYPES = ("NewsArticle", "Article", "BlogPosting", "Product", "DiscussionForumPosting")
_PRODUCT_PATH = re.compile(r"/(?:products?|p|dp|itm|item)/")
_LISTING_PATH = re.compile(r"/(?:collections?|categor\w+|c|shop|tags?)/(?!.*products/)")
_PAGE_ROLES = [ROLES.index(role) for role in ("post", "item", "docs", "main", "section")]
_LABEL_CHARS = 40
_MIN_RECORDS = 3
_NO_SUCH_ANCESTOR = 2.0


def describe_runs(
    shape: Shape, head: Head, title: Box | None, names: Lexicon, openings: Lexicon
) -> Features:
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
            *_declared(head),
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
        _records(shape, in_boxes),
        np.broadcast_to(page[:, None], (len(page), count)),
    )
    return np.concatenate(rows, dtype=np.float32)


def _declared(head: Head) -> list[int]:
    """What kind of page its metadata and address make it out to be."""
    path = head.path
    return [
        head.kind == "article",
        "product" in head.kind,
        *(f'"{kind}"' in head.linked_data for kind in _PAGE_TYPES),
        '"CollectionPage"' in head.linked_data or '"ItemList"' in head.linked_data,
        "next" in head.metadata,
        path.rstrip("/").count("/"),
        path.count("-"),
        _PRODUCT_PATH.search(path) is not None,
        _LISTING_PATH.search(path) is not None,
        is_thread(head),
    ]


def _own_text(shape: Shape) -> list[Any]:
    texts, size = shape.texts, shape.size
    kinds = np.frombuffer("".join(texts).encode("ascii", "replace").translate(_KIND_OF_BYTE), "u1")
    is_kind = kinds == np.arange(1, len(_CHARACTER_KINDS) + 1, dtype="u1")[:, None]
    commas, stops, digits, capitals, spaces, rules = np.add.reduceat(
        is_kind, size.cumsum() - size, axis=1, dtype=np.int32
    )
    tags = [(_TAG_CODES.get(tag, 7), HEADING_LEVELS.get(tag, 0)) for tag, _ in shape.styles]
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
        *np.array(tags)[shape.style[shape.box]].T,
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
    opinions = names.judge(shape.name_words).take(shape.style, axis=1)
    # A name on a wrapper of the whole page says nothing about any part of it.
    is_part = share < 0.7
    landmarks = [holds_core, holds_title, runs > 1, chars > 600, shape.style > 0]
    suspects = [opinions[0] < -0.15, opinions[0] < -0.3, opinions[1] < -0.08, opinions[1] < -0.2]
    wanted = np.concatenate([landmarks, suspects & is_part, [opinions[2] > 0.2], shape.roles])
    nearest = shape.nearest(wanted).take(shape.box, axis=1)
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


def _records(shape: Shape, in_boxes: Floats) -> Floats:
    """The series of like siblings, such as posts or products, that each run belongs to."""
    chars, _, linked, pictures = in_boxes
    runs = shape.end - shape.start
    series = np.unique(shape.parent * len(shape.styles) + shape.style, return_inverse=True)[1]
    members, in_series, unlinked = (
        np.bincount(series, amount)[series] for amount in (runs > 1, chars, chars - linked)
    )
    is_record = (members >= _MIN_RECORDS) & (runs > 1)
    largest = (unlinked * is_record).max() + 1
    record = shape.nearest(is_record[None])[0, shape.box]
    count, holder = np.maximum(members[record], 1), shape.parent[record]
    prices = shape.totals(shape.opening_words.count("$") > 0)
    own = [
        count,
        in_series[record] / chars[0],
        in_series[record] / count,
        unlinked[record] / largest,
        unlinked[record] / in_series[record],
        pictures[holder] / count,
        prices[holder] / count,
        (shape.start[record] - shape.start[holder]) / runs[holder],
    ]
    page = [largest / (chars[0] - linked[0] + 1), prices[0], (prices[holder] * (record > 0)).max()]
    return np.concatenate([np.array(own) * (record > 0), np.outer(page, np.ones(len(record)))])


def _densest_box(shape: Shape, prose: Ints) -> int:
    """The box with the most prose close beneath it."""
    scores = np.zeros(len(shape.parent))
    boxes, amounts = shape.box, np.minimum(prose, 600)
    for weight in (0.9, 1, 0.6, 0.3):
        scores += weight * np.bincount(boxes, amounts, len(scores))
        amounts = amounts * (boxes > 0)
        boxes = shape.parent[boxes]
    return int(scores.argmax())
