"""Where only a style sheet keeps two elements' words apart."""

from selectolax.lexbor import LexborNode

from blowsh.content.markdown.elements import TEXT


def needs_space_before(node: LexborNode) -> bool:
    if (previous := node.prev) is None or previous.tag == TEXT:
        return False
    return previous.tag == node.tag == "a" or _is_word_boundary(
        _edge_text(previous, last=True), _edge_text(node, last=False)
    )


def _edge_text(node: LexborNode, *, last: bool) -> str:
    for _ in range(4):
        child = node.last_child if last else node.first_child
        if child is None:
            break
        node = child
    return node.text_content or ""


def _is_word_boundary(before: str, after: str) -> bool:
    """Tells `Price|Free` and `5|stars` from a word in two styles, such as `D|rop`."""
    if not before or not after:
        return False
    last, first = before[-1], after[0]
    if last.isdigit():
        return (first.isalpha() and len(after) > 2) or first in "$€£"
    starts_word = first.isupper() or first.isdigit() or first in "$€£"
    return starts_word and len(before) > 1 and (last.islower() or last in ":!?%)")
