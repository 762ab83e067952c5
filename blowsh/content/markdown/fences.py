"""Writing and recognising fenced code."""

import re
from collections.abc import Sequence

_BACKTICKS = re.compile(r"`{3,}")
_OPENING = re.compile(r"((?:[ \t>]|[-*+] |\d{1,9}[.)] )*+)(`{3,}+(?!.*`)|~{3,})")


def fenced(code: str, language: str = "") -> str:
    """`code` in a fence that nothing within it can close."""
    fence = "`" * (max(map(len, _BACKTICKS.findall(code)), default=2) + 1)
    return f"{fence}{language}\n{code}\n{fence}"


def fence_end(lines: Sequence[str], start: int) -> int | None:
    """The index after the fenced code that opens at `start`, also in a list or a quote."""
    opening = _OPENING.match(lines[start])
    if not opening:
        return None
    margin, fence = opening.groups()
    quoted = ">" in margin
    for index in range(start + 1, len(lines)):
        line = lines[index]
        if quoted and not line.lstrip().startswith(">"):
            return index
        rest = line.lstrip(" \t>" if quoted else " \t")
        shallow = len(line) - len(rest) < len(margin) + 4
        if shallow and rest.startswith(fence) and not rest.rstrip().strip(fence[0]):
            return index + 1
    return len(lines)
