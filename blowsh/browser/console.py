"""Console entries as lines of text."""

import json
from typing import Any

from blowsh.browser.bidi import Json
from blowsh.errors import brief

LINE_CHARS = 1000


def console_line(entry: Json) -> str:
    values = map(_plain, entry.get("args", ()))
    words = (v if isinstance(v, str) else json.dumps(v, ensure_ascii=False) for v in values)
    text = " ".join(words) or entry.get("text") or ""
    return brief(text if entry["level"] == "info" else f"{entry['level']}: {text}", LINE_CHARS)


def _plain(remote: Json, depth: int = 5) -> Any:
    """WebDriver's description of a value, as the value."""
    kind, value = remote["type"], remote.get("value")
    if kind in ("array", "set") and value is not None and depth:
        return [_plain(item, depth - 1) for item in value]
    if kind == "object" and value is not None and depth:
        return {str(key): _plain(item, depth - 1) for key, item in value}
    if kind in ("string", "number", "boolean", "bigint", "date", "null"):
        return value
    return kind if kind == "undefined" else f"[{kind}]"
