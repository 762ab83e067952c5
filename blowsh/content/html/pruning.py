"""Cutting the tree down to the runs that were chosen."""

from itertools import accumulate

from blowsh.content.html.layout import Box, Layout

_CELL_TAGS = ("td", "th")


def prune(layout: Layout, keep: list[bool]) -> None:
    """Remove the text of the other runs, and the pictures that go with it."""
    kept = list(accumulate(keep, initial=0))
    removed: list[bool] = []
    for box in layout.boxes:
        if box.parent < 0 or removed[box.parent]:
            removed.append(box.parent >= 0)
            continue
        if box.start < box.end:
            is_unwanted = kept[box.end] == kept[box.start]
        else:
            is_unwanted = not _illustrates_kept_text(box, layout.boxes[box.parent], keep, kept)
        removed.append(is_unwanted)
        if is_unwanted and box.tag in _CELL_TAGS:
            # The cell itself stays, or its neighbours would change column.
            for child in list(box.node.iter(include_text=True)):
                child.decompose(recursive=False)
        elif is_unwanted:
            box.node.decompose(recursive=False)

    for run, is_kept in zip(layout.runs, keep, strict=True):
        if not is_kept and not removed[run.box]:
            for node in run.nodes:
                node.decompose(recursive=False)


def _illustrates_kept_text(box: Box, parent: Box, keep: list[bool], kept: list[int]) -> bool:
    """Whether a box with no text sits beside kept text, in a parent that is mostly kept."""
    if parent.start == parent.end:
        return True
    neighbours = keep[max(box.start - 1, parent.start) : min(box.start + 1, parent.end)]
    is_mostly_kept = (kept[parent.end] - kept[parent.start]) * 2 >= parent.end - parent.start
    return all(neighbours) or (any(neighbours) and is_mostly_kept)
