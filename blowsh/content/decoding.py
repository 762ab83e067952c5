"""Bytes to text: the byte order mark, the header, the page's own declaration, then detection."""

import codecs
import re
from collections.abc import Iterator

import webencodings

from blowsh.content.sniff import utf16_encoding

_DECLARATION_BYTES = 8192
_DETECTION_BYTES = 32_768
_WESTERN = "cp1252"
# Detection picks only among what the web uses; the rest would be wrong guesses.
_DETECTABLE = (
    *("cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp874"),
    *("iso8859_2", "koi8_r", "gb18030", "big5", "cp932", "euc_jp", "cp949"),
)
# Browsers decode these labels as the larger set, and pages rely on it.
_SUPERSETS = {"gbk": "gb18030", "shift_jis": "cp932", "euc_kr": "cp949"}

_HEADER_CHARSET = re.compile(r"""charset\s*=\s*["']?\s*([\w:.-]+)""", re.IGNORECASE)
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_PAGE_CHARSET = re.compile(
    r"""(?:<meta\s[^<>]*?charset|\A\s*<\?xml\s[^<>]*?encoding)\s*=\s*["']?\s*([\w:.-]+)""",
    re.IGNORECASE,
)
_ASCII_BYTES = bytes(range(128))
_HIGH_RUN = re.compile(rb"[\x80-\xff]{4,}")
_AROUND_HIGH_BYTES = re.compile(rb"[^<>\n]+")


def decode(body: bytes, content_type: str) -> str:
    """Decode a body to valid Unicode, overruling a declaration that the bytes contradict."""
    if body.startswith(codecs.BOM_UTF8):
        return body.decode("utf-8-sig", "replace")
    if wide := utf16_encoding(body[:16]):
        return body.decode(wide, "replace").removeprefix("\ufeff")

    declared = list(_declared_encodings(body, content_type))
    if body.isascii():
        # ISO-2022-JP is the one web encoding that hides other scripts in seven bits.
        is_escaped = "iso2022_jp" in declared or b"\x1b$B" in body
        return body.decode("iso2022_jp" if is_escaped else "ascii", "replace")

    # Text in another encoding is almost never well-formed UTF-8 by accident.
    as_utf8 = body.decode("utf-8", "replace")
    if "\ufffd" not in as_utf8 or _is_slightly_damaged_utf8(body, as_utf8):
        return as_utf8

    for encoding in declared:
        # Latin-1 is what servers claim when nobody told them anything.
        if encoding == "utf-8" or (encoding == _WESTERN and not _looks_western(body)):
            continue
        text = body.decode(encoding, "replace")
        if text.count("\ufffd") * 20 <= _count_high_bytes(body):
            return text
    return body.decode(_detect(body), "replace")


def _declared_encodings(body: bytes, content_type: str) -> Iterator[str]:
    head = _COMMENT.sub("", body[:_DECLARATION_BYTES].decode("latin-1"))
    for match in (_HEADER_CHARSET.search(content_type), _PAGE_CHARSET.search(head)):
        encoding = webencodings.lookup(match[1]) if match else None
        # Real UTF-16 has been recognised by now, and the other two are not text encodings.
        if encoding and not encoding.name.startswith(("utf-16", "replacement", "x-user")):
            name: str = encoding.codec_info.name
            yield _SUPERSETS.get(name, name)


def _count_high_bytes(body: bytes) -> int:
    return len(body.translate(None, _ASCII_BYTES))


def _is_slightly_damaged_utf8(body: bytes, text: str) -> bool:
    damaged = text.count("\ufffd") - body.count("\ufffd".encode())
    sound = len(text) - len(text.encode("ascii", "ignore")) - damaged
    return sound >= damaged * 3


def _looks_western(body: bytes) -> bool:
    """Accents come one or two at a time; other scripts fill whole words with high bytes."""
    in_runs = sum(len(run) for run in _HIGH_RUN.findall(body) if len(set(run)) > 2)
    return in_runs * 4 < _count_high_bytes(body)


def _detect(body: bytes) -> str:
    from charset_normalizer import from_bytes

    # Markup and scripts would drown the few bytes that tell encodings apart.
    sample = bytearray()
    for piece in _AROUND_HIGH_BYTES.finditer(body):
        if not piece[0].isascii():
            sample += piece[0] + b"\n"
            if len(sample) > _DETECTION_BYTES:
                break
    matches = from_bytes(bytes(sample), cp_isolation=list(_DETECTABLE), preemptive_behaviour=False)
    best = matches.best()
    if best is None:
        return _WESTERN
    if _looks_western(body):
        for match in matches:
            is_as_good = (
                match.chaos <= best.chaos + 0.05 and match.coherence >= best.coherence - 0.1
            )
            if _WESTERN in match.could_be_from_charset and (is_as_good or len(sample) < 200):
                return _WESTERN
    return best.encoding
