"""A page's text as positioned lines. pdfium is asked about lines and runs, not each character."""

import ctypes
import math
import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pypdfium2.raw as pdfium

WRAP_HYPHEN = "\ufffe"
"""What pdfium puts for a hyphen and the line break after it."""

_LINE = re.compile(r"[^\s\ufffe](?:[^\r\n\ufffe]*[^\s\ufffe])?\ufffe?")
_ASTRAL = re.compile("[\U00010000-\U0010ffff]")
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_MONOSPACED = re.compile(rb"(?i)mono(?!type)|monl|courier|consol|menlo|typewriter|tt\d|code")
_FIXED_PITCH = 1
_GUTTER_EMS = 0.9


@dataclass(slots=True)
class Line:
    """Positions are in points along and above the text's own direction."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    monospaced: bool
    turn: int
    """Quarter turns from upright."""
    drawn: int
    """Its place in the order of drawing."""
    tabular: bool = False
    """Made of cells with wide gaps between them."""


class TextPage:
    def __init__(self, handle: Any) -> None:
        self._page = handle
        self._count = max(pdfium.FPDFText_CountChars(handle), 0)
        self._matrix = pdfium.FS_MATRIX()
        self._numbers = tuple(ctypes.c_double() for _ in range(4))
        self._font = ctypes.create_string_buffer(128)
        self._flags = ctypes.c_int()
        buffer = (ctypes.c_ushort * (2 * self._count + 1))()
        written = pdfium.FPDFText_GetText(handle, 0, self._count, buffer)
        units = bytes(buffer)[: 2 * max(written - 1, 0)]
        # pdfium counts UTF-16 units, so pairs stay apart until the text has been cut up.
        self._text = _ASTRAL.sub(_surrogates, units.decode("utf-16-le", "surrogatepass"))

    def lines(self) -> list[Line]:
        return [line for found in _LINE.finditer(self._text) for line in self._cut(*found.span())]

    def _char(self, offset: int) -> int:
        """The text leaves out characters that have no Unicode value, which shifts the rest."""
        if len(self._text) == self._count:
            return offset
        return max(int(pdfium.FPDFText_GetCharIndexFromTextIndex(self._page, offset)), 0)

    def _cut(self, start: int, end: int) -> Iterator[Line]:
        """The line, cut at its wide gaps: pdfium joins columns that are drawn row by row."""
        first, last = self._char(start), self._char(end - 1)
        size, turn = self._style(first)
        last_size, _ = self._style(last)
        # The smaller end may be a raised or lowered mark.
        along, baseline = self._origin(last if last_size > size * 1.1 else first, turn)
        size = max(size, last_size, 1)

        def piece(start: int, end: int, left: float, right: float) -> Line:
            text = self._text[start:end].strip()
            monospaced = self._is_monospaced(start, start + max(len(text), 1) - 1)
            return Line(text, left, right, baseline, size, monospaced, turn, start)

        runs = [] if turn else self._runs(first, last)
        if not runs:
            right = self._origin(last, turn)[0] + size / 2
            yield piece(start, end, self._origin(first, turn)[0], right)
            return
        if _RIGHT_TO_LEFT.search(self._text, start, end):
            yield piece(start, end, min(runs)[0], max(right for _, right in runs))
            return
        left, right = min(along, runs[0][0]), runs[0][1]
        for run_left, run_right in runs[1:]:
            if run_left - right > size * _GUTTER_EMS:
                cut = self._offset_at(run_left - size / 2, start, end)
                if start < cut < end and " " in self._text[cut - 1 : cut + 1]:
                    yield piece(start, cut, left, right)
                    start = cut + (self._text[cut] == " ")
                    left = self._origin(self._char(start), 0)[0]
            right = max(right, run_right)
        yield piece(start, end, left, right)

    def _offset_at(self, x: float, start: int, end: int) -> int:
        return bisect_left(
            range(end), x, start, key=lambda offset: self._origin(self._char(offset), 0)[0]
        )

    def _runs(self, first: int, last: int) -> list[tuple[float, float]]:
        left, top, right, bottom = self._numbers
        runs = []
        for index in range(pdfium.FPDFText_CountRects(self._page, first, last - first + 1)):
            pdfium.FPDFText_GetRect(self._page, index, left, top, right, bottom)
            runs.append((left.value, right.value))
        return [run for run in runs if run[1] > run[0]]

    def _style(self, char: int) -> tuple[float, int]:
        matrix = self._matrix
        pdfium.FPDFText_GetMatrix(self._page, char, matrix)
        size = abs(pdfium.FPDFText_GetFontSize(self._page, char)) * math.hypot(matrix.c, matrix.d)
        if abs(matrix.a) >= abs(matrix.b):
            return size, 0 if matrix.a >= 0 else 2
        return size, 1 if matrix.b > 0 else 3

    def _origin(self, char: int, turn: int) -> tuple[float, float]:
        across, up = self._numbers[:2]
        pdfium.FPDFText_GetCharOrigin(self._page, char, across, up)
        x, y = across.value, up.value
        for _ in range(turn):
            x, y = y, -x
        return x, y

    def _is_monospaced(self, first: int, last: int) -> bool:
        third = (last - first) // 3
        for offset in (first, last, first + third, last - third):
            if self._text[offset] == " ":  # A space that pdfium added has no font.
                continue
            self._font.value, self._flags.value = b"", 0
            char = self._char(offset)
            pdfium.FPDFText_GetFontInfo(self._page, char, self._font, len(self._font), self._flags)
            if not (self._flags.value & _FIXED_PITCH or _MONOSPACED.search(self._font.value)):
                return False
        return True


def _surrogates(found: re.Match[str]) -> str:
    high, low = divmod(ord(found[0]) - 0x10000, 0x400)
    return chr(0xD800 + high) + chr(0xDC00 + low)
