"""How a result is put into words, for MCP and the command line alike."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

NOTICE_PREFIX = "[blowsh] "


@dataclass(frozen=True, slots=True)
class Reply:
    payload: str
    notices: tuple[str, ...] = ()


def notice_lines(notices: Iterable[str]) -> str:
    return "\n".join(NOTICE_PREFIX + notice for notice in notices)


def compact_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def valid_unicode(text: str) -> str:
    """Replace lone surrogates, which JSON can carry in but UTF-8 cannot carry out."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
