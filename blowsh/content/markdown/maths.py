"""Formulas as TeX."""

from selectolax.lexbor import LexborNode

from blowsh.content.markdown.escape import one_line

MATH_CLASSES = frozenset({"katex", "katex-display", "math", "mwe-math-element"})
RENDERED_MATH_CLASSES = frozenset({"MathJax_Preview", "MathJax_Display", "MathJax", "MathJax_SVG"})
"""MathJax 2's drawings of a formula whose source follows in a script element."""

_DELIMITERS = ((r"\(", r"\)", False), (r"\[", r"\]", True), ("$$", "$$", True), ("$", "$", False))
_MAX_DEPTH = 30
_SEARCH_LIMIT = 12
"""How many elements into a wrapper its source is looked for."""


def formula(node: LexborNode) -> str:
    """`$inline$` or `$$display$$`; nothing if the element holds no formula."""
    tex, display = _source(node)
    tex = one_line(tex)
    if tex.startswith(r"{\displaystyle ") and tex.endswith("}"):
        tex = tex.removeprefix(r"{\displaystyle ")[:-1].strip()
    if not tex:
        return ""
    return f"$${tex}$$" if display else f"${tex}$"


def _source(root: LexborNode) -> tuple[str, bool]:
    attributes = root.attributes
    classes = attributes.get("class") or ""
    display = "display" in classes or attributes.get("display") in ("block", "true")
    if root.tag == "script":
        return root.text(), "mode=display" in (attributes.get("type") or "")
    if root.tag == "img":
        return attributes.get("alt") or "", False
    for _, node in zip(range(_SEARCH_LIMIT), root.traverse(), strict=False):
        if node.tag == "math":
            return _from_mathml(node), display or node.attributes.get("display") == "block"
    if root.tag == "mjx-container":
        math = root.last_child and root.last_child.first_child
        return (_from_mathml(math) if math and math.tag == "math" else ""), display
    text = root.text(deep=False).strip()
    for opening, closing, is_display in _DELIMITERS:
        if text.startswith(opening) and text.endswith(closing):
            return text[len(opening) : -len(closing)], is_display
    return "", False


def _from_mathml(math: LexborNode) -> str:
    for node in math.traverse():
        if node.tag == "annotation" and "tex" in (node.attributes.get("encoding") or "").lower():
            return node.text()
    return math.attributes.get("alttext") or _tex(math, 0)


def _tex(node: LexborNode, depth: int) -> str:
    if node.tag in ("annotation", "annotation-xml"):
        return ""
    children = [child for child in node.iter() if child.is_element_node]
    if not children or depth == _MAX_DEPTH:
        text = node.text().strip().strip("\u2061\u2062\u2063")
        return rf"\text{{{text}}}" if node.tag == "mtext" and text else text
    parts = [_tex(child, depth + 1) for child in children]
    match node.tag, parts:
        case "mfrac", [above, below]:
            return rf"\frac{{{above}}}{{{below}}}"
        case (("msup" | "mover"), [base, above]):
            return f"{base}^{{{above}}}"
        case (("msub" | "munder"), [base, below]):
            return f"{base}_{{{below}}}"
        case (("msubsup" | "munderover"), [base, below, above]):
            return f"{base}_{{{below}}}^{{{above}}}"
        case "mroot", [base, index]:
            return rf"\sqrt[{index}]{{{base}}}"
        case "msqrt", _:
            return rf"\sqrt{{{''.join(parts)}}}"
        case "mtr", _:
            return " & ".join(parts)
        case "mtable", _:
            return r"\begin{matrix}" + r" \\ ".join(parts) + r"\end{matrix}"
    return "".join(parts)


def precedes_script(node: LexborNode) -> bool:
    following = node.next
    for _ in range(3):
        if following is None:
            break
        if following.tag == "script":
            return True
        following = following.next
    return False
