"""One pass over the tree that finds its boxes (block elements) and the runs of text in them."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from selectolax.lexbor import LexborNode

from blowsh.content.html.tree import one_line

HEADING_LEVELS = {f"h{level}": level for level in range(1, 7)}
_BOX_TAGS = frozenset(
    {
        *HEADING_LEVELS,
        *("address", "article", "aside", "blockquote", "body", "caption", "center", "dd"),
        *("details", "dialog", "div", "dl", "dt", "fieldset", "figcaption", "figure", "footer"),
        *("form", "header", "hgroup", "hr", "legend", "li", "main", "menu", "nav", "ol", "p"),
        *("pre", "section", "summary", "table", "td", "th", "tr", "ul"),
    }
)
_TEXTLESS_TAGS = frozenset(
    {"-comment", "audio", "canvas", "head", "script", "select", "style", "svg", "video"}
    | {"annotation", "annotation-xml", "object", "textarea"}
)
_CONTROL_TAGS = frozenset({"button", "label"})
_LINE_BREAK = "\0"
"""Stands for `<br>` until white space has been collapsed. The parser lets no NUL through."""


@dataclass(slots=True)
class Box:
    """A block element. It holds `runs[start:end]`, its descendants' included."""

    node: LexborNode
    tag: str
    parent: int
    """An index into the boxes, or -1."""
    start: int
    end: int = 0


@dataclass(slots=True)
class Run:
    """Text that flows without a block boundary."""

    text: str
    box: int
    nodes: list[LexborNode]
    link_chars: int
    control_chars: int


@dataclass(slots=True)
class Layout:
    """Boxes and runs in document order, so a parent always precedes its children."""

    boxes: list[Box] = field(default_factory=list)
    runs: list[Run] = field(default_factory=list)


def lay_out(roots: Sequence[LexborNode]) -> Layout:
    layout = Layout()
    for root in roots:
        _walk(root, layout)
    return layout


def _walk(root: LexborNode, layout: Layout) -> None:
    # This loop visits every node of every page, so its state stays in local variables.
    boxes, runs = layout.boxes, layout.runs
    pieces: list[str] = []
    nodes: list[LexborNode] = []
    link_chars = control_chars = open_links = open_controls = 0
    open_pres = int(root.tag == "pre")
    box = len(boxes)
    boxes.append(Box(root, root.tag or "", -1, len(runs)))

    def end_run() -> None:
        nonlocal nodes, link_chars, control_chars
        if nodes and (text := _join(pieces, exact=open_pres > 0)):
            size = len(text)
            runs.append(Run(text, box, nodes, min(link_chars, size), min(control_chars, size)))
        pieces.clear()
        nodes = []
        link_chars = control_chars = 0

    open_elements: list[tuple[LexborNode, str, bool]] = []
    node = root.first_child
    while node is not None or open_elements:
        if node is None:
            element, tag, is_box = open_elements.pop()
            if is_box:
                if pieces:
                    end_run()
                open_pres -= tag == "pre"
                boxes[box].end = len(runs)
                box = boxes[box].parent
            elif tag == "a":
                open_links -= 1
            elif tag in _CONTROL_TAGS:
                open_controls -= 1
                pieces.append("" if open_pres else " ")
            elif tag in _BOX_TAGS and pieces and not pieces[-1].endswith("\n"):
                pieces.append("\n")
            node = element.next
            continue

        tag = node.tag or ""
        if tag == "-text":
            content = node.text_content or ""
            if not content.isspace():
                pieces.append(content)
                nodes.append(node)
                if open_links:
                    link_chars += len(content.strip())
                if open_controls:
                    control_chars += len(content.strip())
            elif pieces or open_pres:
                pieces.append(content)
        elif tag == "br":
            pieces.append(_LINE_BREAK)
        elif tag not in _TEXTLESS_TAGS:
            is_box = tag in _BOX_TAGS and not open_pres
            if is_box:
                if pieces:
                    end_run()
                boxes.append(Box(node, tag, box, len(runs)))
                box = len(boxes) - 1
                open_pres += tag == "pre"
            elif tag == "a":
                # An anchor with no target is ordinary text.
                if "href" in node.attrs:
                    open_links += 1
                else:
                    tag = "span"
            elif tag in _CONTROL_TAGS:
                open_controls += 1
            open_elements.append((node, tag, is_box))
            node = node.first_child
            continue
        node = node.next
    end_run()
    boxes[box].end = len(runs)


def _join(pieces: list[str], *, exact: bool) -> str:
    text = "".join(pieces)
    if exact:
        return text.replace(_LINE_BREAK, "\n").strip("\n")
    if _LINE_BREAK not in text:
        return one_line(text)
    return "\n".join(map(one_line, text.split(_LINE_BREAK))).strip("\n")
