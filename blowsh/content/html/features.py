"""The numbers that describe each run of text to the model. Retrain after any change here."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import accumulate

from blowsh.content.html.layout import HEADING_LEVELS, Box, Layout
from blowsh.content.html.roles import ROLES, box_roles

Row = tuple[float, ...]

_NO_SUCH_ANCESTOR = 2.0
_TAG_CODES = {"p": 1, "pre": 2, "blockquote": 3, "dd": 4, "dt": 4, "td": 5, "th": 5, "li": 6}
_SENTENCE_ENDS = tuple('.!?:"”。！？')
_REGION_SIZES = (200, 1000, 4000)
_OWN_FEATURES = 11
_PAGE_FEATURES = 8
"""How many features at the start and at the end of a row the second opinion also sees."""
_CUE_CHARS = 200
# Wording that marks furniture on any site, by kind: onward reading, appeals, credits, replies.
_CUES = re.compile(
    r"\b(?:(related|read (?:more|next|also)|see also|also (?:read|like)|recommended|popular"
    r"|trending|more (?:from|on|stories)|latest|previous|next (?:post|article)|must)"
    r"|(advertisement|subscribe|newsletters?|sign (?:up|in)|log ?in|follow us|share|click|cookies"
    r"|facebook|twitter|contact us|privacy|add to)"
    r"|(getty|reuters|photo|image|credit|copyright|rights reserved|published|updated|posted"
    r"|reporting by|tags?|min read|\d\d:\d\d|ago)"
    r"|(comments?|repl(?:y|ies)|joined|posts|quote|likes?|reviews?))\b"
)


def describe_runs(layout: Layout, names: list[str], title: Box | None) -> list[Row]:
    """For each run: its own text, its neighbours, the boxes around it and the page as a whole."""
    boxes, runs = layout.boxes, layout.runs
    sizes = [len(run.text) for run in runs]
    # Prose is unlinked text beyond the length of a label.
    proses = [max(0, size - run.link_chars - 40) for size, run in zip(sizes, runs, strict=True)]
    chars, prose = _sums(sizes), _sums(proses)
    linked = _sums(run.link_chars for run in runs)
    cues = [_cue(run.text) for run in runs]
    all_chars, all_prose = chars[-1] + 1, prose[-1] + 1
    roles = box_roles(layout, names)
    core = _densest_box(layout, proses)
    title_at = title.start if title else 0

    styles = [(box.tag, name) for box, name in zip(boxes, names, strict=True)]
    style_count = Counter(styles)
    # Runs reached by the same tags and classes are usually all content or all not.
    paths: list[int] = []
    ancestry: list[Row] = []
    surroundings: list[Row] = []
    for index, box in enumerate(boxes):
        start, end, parent = box.start, box.end, box.parent
        if parent < 0:
            paths.append(0)
            ancestry.append((_NO_SUCH_ANCESTOR,) * len(ROLES))
            surroundings.append((0, 1, 1, 1, 1, 0, 0, 1, 0, 0, 0))
            continue
        paths.append(hash((styles[parent], styles[index])))
        inherited, around = ancestry[parent], surroundings[parent]
        if start < end:
            size, prose_size = chars[end] - chars[start], prose[end] - prose[start]
            share = (prose_size + size / 10) / (all_prose + all_chars / 10)
            if roles[index]:
                changed = list(inherited)
                for role in roles[index]:
                    changed[role] = share
                inherited = tuple(changed)
            holds_core = start <= core.start and end >= core.end
            holds_title = start <= title_at < end
            is_group = end - start > 1
            around = (
                0 if holds_core else around[0] + 1,
                size / all_chars if holds_core else around[1],
                size / all_chars if holds_title else around[2],
                share if holds_title else around[3],
                share if is_group else around[4],
                (linked[end] - linked[start]) / size if is_group else around[5],
                size / (end - start) if is_group else around[6],
                style_count[styles[index]] if is_group else around[7],
                (linked[end] - linked[start]) / size if size > 600 else around[8],
                prose_size / size if size > 600 else around[9],
                (cues[start] or around[10]) if is_group and not holds_core else around[10],
            )
        ancestry.append(inherited)
        surroundings.append(around)

    path_prose: Counter[int] = Counter()
    path_runs = Counter(paths[run.box] for run in runs)
    for run, amount in zip(runs, proses, strict=True):
        path_prose[paths[run.box]] += amount
    repeats = Counter(run.text for run in runs)
    role_counts = Counter(role for own in roles for role in own)
    page = (
        all_prose,
        all_prose / all_chars,
        (prose[core.end] - prose[core.start]) / all_prose,
        max(path_prose.values()) / all_prose,
        *(role_counts[ROLES.index(role)] / len(runs) for role in ("post", "item", "docs", "main")),
    )

    rows = []
    for index, run in enumerate(runs):
        text, size, tag = run.text, sizes[index], boxes[run.box].tag
        before, after = max(0, index - 3), min(len(runs), index + 4)
        rows.append(
            (
                size,
                run.link_chars / size,
                run.control_chars / size,
                text.endswith(_SENTENCE_ENDS) - text.endswith(("...", "…", "…]")) * 2,
                text.count(",") + text.count(". "),
                repeats[text],
                _TAG_CODES.get(tag, 7),
                HEADING_LEVELS.get(tag, 0),
                cues[index],
                path_prose[paths[run.box]] / all_prose,
                min(0, index - core.start) or max(0, index + 1 - core.end),
                sum(map(str.isdigit, text[:20])),
                len(run.nodes),
                prose[index] - prose[before],
                prose[after] - prose[index + 1],
                (linked[after] - linked[before]) / (chars[after] - chars[before]),
                prose[index] / all_prose,
                chars[index] / all_chars,
                index - title_at if title else 10_000,
                path_runs[paths[run.box]],
                *surroundings[run.box],
                *ancestry[run.box],
                *page,
            )
        )
    return rows


def describe_context(layout: Layout, rows: list[Row], chances: Sequence[float]) -> list[Row]:
    """For a second opinion on each run: the first opinions on it and on the text around it."""
    runs = layout.runs
    sizes = [len(run.text) for run in runs]
    chars = _sums(sizes)
    kept = _sums(size * chance for size, chance in zip(sizes, chances, strict=True))
    all_kept = kept[-1] + 1

    regions: list[Row] = []
    for box in layout.boxes:
        region = regions[box.parent] if box.parent >= 0 else (0.0,) * (2 + 2 * len(_REGION_SIZES))
        if box.end - box.start > 1:
            size, amount = chars[box.end] - chars[box.start], kept[box.end] - kept[box.start]
            levels = 1 + sum(size >= least for least in _REGION_SIZES)
            region = (amount / size, amount / all_kept) * levels + region[2 * levels :]
        regions.append(region)

    padded = [0.0, *chances, 0.0]
    context = []
    for index, run in enumerate(runs):
        before, after = max(0, index - 5), min(len(runs), index + 6)
        context.append(
            (
                *padded[index : index + 3],
                (kept[index] - kept[before]) / (chars[index] - chars[before] + 1),
                (kept[after] - kept[index + 1]) / (chars[after] - chars[index + 1] + 1),
                kept[index] / all_kept,
                all_kept,
                all_kept / (chars[-1] + 1),
                *regions[run.box],
                *rows[index][:_OWN_FEATURES],
                *rows[index][-_PAGE_FEATURES:],
            )
        )
    return context


def _cue(text: str) -> int:
    match = _CUES.search(text.lower()) if len(text) <= _CUE_CHARS else None
    return (match.lastindex or 0) if match else 0


def _sums(values: Iterable[float]) -> list[float]:
    """Running totals, so that any box's total is one subtraction."""
    return list(accumulate(values, initial=0))


def _densest_box(layout: Layout, proses: list[int]) -> Box:
    """The box with the most prose close beneath it."""
    scores = [0.0] * len(layout.boxes)
    for run, amount in zip(layout.runs, proses, strict=True):
        index = run.box
        for weight in (0.9, 1, 0.6, 0.3) if amount else ():
            scores[index] += min(amount, 600) * weight
            index = layout.boxes[index].parent
            if index < 0:
                break
    return layout.boxes[scores.index(max(scores))]
