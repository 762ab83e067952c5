"""Gathers the text and inline marks of one block."""

import re
from dataclasses import dataclass

from blowsh.content.markdown.escape import escape_label, escape_text, settle_stars, visible
from blowsh.content.markdown.marks import marked

_WORD = re.compile(r"[^\W_]")
_SPACES = re.compile(r"  +")
_BREAK = re.compile(r" ?\n[ \n]*")
_NEEDS_NO_RAISING = re.compile(r" ?(?:st|nd|rd|th|TM|SM|\[.*) ?")
_EMPHASIS = frozenset({"b", "i", "del"})


@dataclass(slots=True)
class _Mark:
    tag: str
    href: str
    start: int
    """Where its content begins among the run's pieces."""
    spent: bool = False
    """A link around several blocks is written once, and again only on headings."""


class Run:
    """Marks stay open from block to block, as they do in `<b><p>one</p><p>two</p></b>`."""

    def __init__(self) -> None:
        self._text: list[str] = []
        self._pieces: list[str] = []
        self._open: list[_Mark] = []
        self._last_emphasis: tuple[str, int, str] = ("", 0, "")
        self.has_content = False
        self.in_heading = False

    def add_text(self, text: str) -> None:
        if not text.isspace():
            self.has_content = True
            self._text.append(text)
        elif self.has_content:
            self._text.append(" ")

    def add_markdown(self, markdown: str) -> None:
        self._settle_text()
        self._append(markdown)
        self.has_content = True

    def add_code(self, code: str) -> None:
        self.add_markdown(marked("code", code))

    def add_break(self) -> None:
        if self.has_content:
            self.add_markdown("\n")

    def ending(self) -> str:
        """The latest text, or nothing if a mark came after it."""
        return self._text[-1] if self._text else ""

    def ends_line(self) -> bool:
        return self._pieces[-1:] == ["\n"] and all(text == " " for text in self._text)

    def open(self, tag: str, href: str = "") -> bool:
        """Opens a mark, unless one of its kind is open already."""
        for mark in self._open:
            if mark.tag == tag:
                return False
        self._settle_text()
        start = len(self._pieces)
        last_tag, last_end, content = self._last_emphasis
        if last_tag == tag and last_end == start and not self._opened_at(start):
            # `**a****b**` would not be read as bold, so the earlier mark carries on.
            start -= 1
            self._pieces[start] = content
        self._last_emphasis = ("", 0, "")
        self._open.append(_Mark(tag, href, start))
        return True

    def close(self) -> None:
        self._settle_text()
        self._wrap(self._open.pop())

    def take(self) -> str:
        """The Markdown so far, with "\\n" for line breaks; the next block starts empty."""
        self._settle_text()
        for mark in reversed(self._open):
            self._wrap(mark)
            mark.start = 0
        text = "".join(self._pieces).strip()
        self._pieces.clear()
        self._last_emphasis = ("", 0, "")
        self.has_content = False
        if "  " in text:
            text = _SPACES.sub(" ", text)
        return settle_stars(_BREAK.sub("\n", text) if "\n" in text else text)

    def _opened_at(self, start: int) -> bool:
        return bool(self._open) and self._open[-1].start == start

    def _settle_text(self) -> None:
        if not self._text:
            return
        raw = visible("".join(self._text))
        self._text.clear()
        if raw.isprintable() and "  " not in raw and raw:
            self._pieces.append(escape_text(raw))
        elif words := " ".join(raw.split()):
            before = " " if raw[0].isspace() else ""
            after = " " if raw[-1].isspace() else ""
            self._pieces.append(escape_text(before + words + after))
        elif raw:
            self._pieces.append(" ")

    def _append(self, markdown: str) -> None:
        if self._pieces:
            seam = self._pieces[-1][-1:] + markdown[:1]
            if seam in ("![", "``"):  # These would make an image, or one code span of two.
                markdown = " " + markdown
        self._pieces.append(markdown)

    def _wrap(self, mark: _Mark) -> None:
        content = "".join(self._pieces[mark.start :])
        core = content.strip()
        if not core or not self._is_worth_writing(mark, core):
            return
        del self._pieces[mark.start :]
        if mark.tag == "a":
            core = escape_label(core.replace("\n", " "))
            mark.spent = mark.spent or not core.startswith("![")
        before = content[: len(content) - len(content.lstrip())]
        after = content[len(content.rstrip()) :]
        self._append(before + marked(mark.tag, core, mark.href))
        if after:
            self._pieces.append("\n" if "\n" in after else " ")
        elif mark.tag in _EMPHASIS and len(content) < 2000:
            self._last_emphasis = (mark.tag, len(self._pieces), content)

    def _is_worth_writing(self, mark: _Mark, content: str) -> bool:
        if mark.tag == "a":
            return self.in_heading or not mark.spent
        if mark.tag == "b" and self.in_heading:
            return False
        if mark.tag == "sup" and _NEEDS_NO_RAISING.fullmatch(content):
            return False
        return bool(_WORD.search(content)) or (mark.tag == "sup" and content in "+-−")
