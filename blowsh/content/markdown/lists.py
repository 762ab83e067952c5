"""The markers of list items."""

import re
from dataclasses import dataclass

from selectolax.lexbor import LexborNode

from blowsh.content.markdown.targets import Attributes

_LIST_NUMBER = re.compile(r"\d{1,8}")


@dataclass(slots=True)
class Numbering:
    next_number: int | None
    step: int = 1
    started: bool = False

    def next_marker(self, attributes: Attributes) -> tuple[str, bool]:
        """For the item with these attributes, and whether it can follow a line directly."""
        if self.next_number is None:
            return "- ", True
        number = _number(attributes.get("value"), self.next_number)
        self.next_number = max(number + self.step, 0)
        # Only a list that starts at 1 may interrupt a paragraph.
        tight, self.started = self.started or number == 1, True
        return f"{number}. ", tight


def numbering(ordered_list: LexborNode, attributes: Attributes) -> Numbering:
    if "reversed" not in attributes:
        return Numbering(_number(attributes.get("start"), 1))
    count = sum(child.tag == "li" for child in ordered_list.iter())
    return Numbering(_number(attributes.get("start"), count), step=-1)


def _number(value: str | None, default: int) -> int:
    return int(value) if value and _LIST_NUMBER.fullmatch(value) else default
