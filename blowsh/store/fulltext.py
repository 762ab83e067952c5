"""Text and queries in the form that SQLite's full-text index needs."""

import re
import unicodedata

from blowsh.content.terms import UNSPACED, is_stop_word

MAX_PHRASES = 32
_GAP = "\u200b"
"""Parts the characters of scripts without spaces, so that a phrase query finds any word."""
_UNSPACED_RUN = re.compile(f"[{UNSPACED}]+")
_TARGET = re.compile(r"\]\((?:[^\s()]|\([^\s()]*+\))*+\)|!\[|\\(?=[_*])")
_QUERY_PART = re.compile(r'"([^"]+)"|(\S+)')
_UNUSABLE = re.compile("[\0\ud800-\udfff]")


def indexable(text: str, *, is_markdown: bool) -> str:
    text = _UNUSABLE.sub(" ", text)
    if is_markdown:
        text = _TARGET.sub(
            lambda found: "]" * (found[0][0] == "]") + "[" * (found[0] == "!["), text
        )
    if text.isascii():
        return text
    text = unicodedata.normalize("NFKC", text)
    return _UNSPACED_RUN.sub(lambda run: _GAP + _GAP.join(run[0]) + _GAP, text)


def readable(snippet: str) -> str:
    return " ".join(snippet.replace(_GAP, "").split())


def phrases(query: str) -> list[str]:
    """Each word or quotation as an FTS5 string, so that nothing in it is read as an operator."""
    parts = [(quoted or word, bool(quoted)) for quoted, word in _QUERY_PART.findall(query)]
    worded = [(text, quoted) for text, quoted in parts if any(map(str.isalnum, text))]
    telling = [text for text, quoted in worded if quoted or not is_stop_word(text.lower())]
    texts = dict.fromkeys(telling or [text for text, _ in worded])
    escaped = (indexable(text, is_markdown=False).replace('"', '""') for text in texts)
    return [f'"{text}"' for text in escaped][:MAX_PHRASES]
