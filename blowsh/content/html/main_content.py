"""Deciding which runs of text are the page's main content."""

from itertools import accumulate

from blowsh.content.html.features import describe_context, describe_runs
from blowsh.content.html.forest import Forest, load_forests
from blowsh.content.html.frame import frame_runs
from blowsh.content.html.layout import HEADING_LEVELS, Box, Layout
from blowsh.content.html.roles import box_names

_MIN_CUT_OFF = 0.35
_RECOVERY_CHANCES = (0.25, 0.1)
_MIN_KEPT_CHARS = 300
_MAX_SIMPLE_PAGE_CLASSES = 12
_MAX_SIMPLE_PAGE_CHARS = 600
_INTRODUCING_TAGS = frozenset({*HEADING_LEVELS, "dt", "summary"})
_BODY_SHARE = 0.9
_MIN_MANUAL_CODE_BLOCKS = 2


def choose_runs(
    layout: Layout, title: Box | None, forests: tuple[Forest, Forest] | None = None
) -> list[bool]:
    """For each run, whether to keep it. `forests` stands in for the shipped model in training."""
    names = box_names(layout)
    if _is_simple(layout, names):
        keep = _outside_frame(layout, names)
    else:
        alone, in_context = forests or load_forests()
        rows = describe_runs(layout, names, title)
        context = describe_context(layout, rows, [alone.chance(row) for row in rows])
        keep = _likely_runs(layout, names, [in_context.chance(row) for row in context])
        in_frame = frame_runs(layout, names)
        _drop_frame_around_main(layout, names, in_frame, keep)
        _complete_structures(layout, in_frame, keep)
    if title:
        _keep_whole(_title_block(layout, title), keep)
    return keep


def _title_block(layout: Layout, title: Box) -> Box:
    """The title with its subtitle, where a header holds those and nothing else."""
    parent = layout.boxes[title.parent]
    is_pair = parent.tag in ("header", "hgroup") and parent.end - parent.start == 2
    is_subtitle = is_pair and _tag_at(layout, parent.end - 1) == "p"
    return parent if is_subtitle else title


def _is_simple(layout: Layout, names: list[str]) -> bool:
    """Small or barely styled pages are unlike those the model learnt from, and need no guess."""
    classes = {name.partition(" ")[0] for name in names}
    size = sum(len(run.text) for run in layout.runs)
    return len(classes) <= _MAX_SIMPLE_PAGE_CLASSES or size <= _MAX_SIMPLE_PAGE_CHARS


def _outside_frame(layout: Layout, names: list[str]) -> list[bool]:
    keep = [not in_frame for in_frame in frame_runs(layout, names)]
    # An unclosed <header> or <nav> swallows the page; its prose gives that away.
    lost = sum(
        len(run.text)
        for run, kept in zip(layout.runs, keep, strict=True)
        if not kept and len(run.text) - run.link_chars > 200
    )
    is_swallowed = lost > max(_MIN_KEPT_CHARS, 5 * _kept_chars(layout, keep))
    return keep if any(keep) and not is_swallowed else [True] * len(keep)


def _likely_runs(layout: Layout, names: list[str], chances: list[float]) -> list[bool]:
    for least in (_cut_off(layout, chances), *_RECOVERY_CHANCES):
        keep = [chance >= least for chance in chances]
        if _kept_chars(layout, keep) >= _MIN_KEPT_CHARS:
            return keep
    return _outside_frame(layout, names)


def _cut_off(layout: Layout, chances: list[float]) -> float:
    """The chance that gives the best expected F1. An unsure model keeps more."""
    ranked = sorted(zip(chances, (len(run.text) for run in layout.runs), strict=True), reverse=True)
    expected = sum(chance * size for chance, size in ranked)
    found = accumulate(chance * size for chance, size in ranked)
    taken = accumulate(size for _, size in ranked)
    half_f1 = max(hits / (size + expected) for hits, size in zip(found, taken, strict=True))
    return max(half_f1, _MIN_CUT_OFF)


def _drop_frame_around_main(
    layout: Layout, names: list[str], in_frame: list[bool], keep: list[bool]
) -> None:
    """Where the page marks both its main part and its frame, believe it."""
    for box, name in zip(layout.boxes, names, strict=True):
        if box.tag == "main" or name.endswith(" main"):
            if any(keep[box.start : box.end]):
                for index in (*range(box.start), *range(box.end, len(keep))):
                    keep[index] = keep[index] and not in_frame[index]
            return


def _complete_structures(layout: Layout, in_frame: list[bool], keep: list[bool]) -> None:
    """Keep tables and lists whole, and the code and headings that lie within the kept text."""
    sizes = [len(run.text) for run in layout.runs]
    chars = list(accumulate(sizes, initial=0))
    kept = list(accumulate((size * k for size, k in zip(sizes, keep, strict=True)), initial=0))
    holders = [b for b in layout.boxes if kept[b.end] - kept[b.start] >= _BODY_SHARE * kept[-1]]
    body = holders[-1]
    inside = [box for box in layout.boxes if body.start <= box.start < box.end <= body.end]

    # In a manual every short line counts, so gaps in the kept text are filled.
    if sum(box.tag in ("pre", "dt") for box in inside) >= _MIN_MANUAL_CODE_BLOCKS:
        # Documentation generators wrap the text in a <section> that opens with its title.
        titled = (b for b in holders if b.tag == "section" and _tag_at(layout, b.start) == "h1")
        body = next(titled, body)
        _fill_manual(layout, body, in_frame, keep)

    for box in layout.boxes:
        size, amount = chars[box.end] - chars[box.start], kept[box.end] - kept[box.start]
        if size == amount:
            continue
        in_body = body.start <= box.start and box.end <= body.end and not in_frame[box.start]
        if box.tag == "pre":
            is_wanted = in_body
        elif box.tag == "table" and _is_data_table(box):
            is_wanted = amount * 3 >= size or (in_body and box.node.css_first("th") is not None)
        else:
            is_short = box.end - box.start <= 50
            is_wanted = box.tag in ("ul", "ol") and is_short and amount >= 0.7 * size
        if is_wanted:
            _keep_whole(box, keep)

    for box in reversed(layout.boxes):
        is_heading = box.tag in _INTRODUCING_TAGS and box.start < box.end
        if is_heading and box.end < len(keep) and keep[box.end] and not in_frame[box.start]:
            _keep_whole(box, keep)


def _fill_manual(layout: Layout, body: Box, in_frame: list[bool], keep: list[bool]) -> None:
    prose_tags = ("p", "dt", "dd", "li", "td", "th", *HEADING_LEVELS)
    kept_at = [index for index in range(body.start, body.end) if keep[index]]
    is_marked = body.tag in ("section", "article")
    for index in range(body.start, body.end) if is_marked else range(kept_at[0], kept_at[-1]):
        run = layout.runs[index]
        if layout.boxes[run.box].tag in prose_tags and not in_frame[index]:
            keep[index] = keep[index] or run.control_chars < len(run.text) / 2


def _is_data_table(table: Box) -> bool:
    signs_of_layout = "td table, td form, td h1, td h2"
    if table.node.css_first("thead") is None:
        signs_of_layout += ", td div div"
    return table.node.css_first(signs_of_layout) is None


def _tag_at(layout: Layout, run: int) -> str:
    return layout.boxes[layout.runs[run].box].tag


def _keep_whole(box: Box, keep: list[bool]) -> None:
    keep[box.start : box.end] = [True] * (box.end - box.start)


def _kept_chars(layout: Layout, keep: list[bool]) -> int:
    return sum(len(run.text) for run, kept in zip(layout.runs, keep, strict=True) if kept)
