"""A page's link annotations."""

import ctypes
from collections.abc import Container, Iterator
from typing import Any

import pypdfium2.raw as pdfium

from blowsh.content.document import Link
from blowsh.content.pdf.lines import WRAP_HYPHEN
from blowsh.content.pdf.mending import clean

_MAX_URL_BYTES = 8192


def web_links(pdf: Any, page: Any, text_page: Any, known: Container[str]) -> Iterator[Link]:
    """The http(s) links not yet `known`: finding a label costs a pass over the page."""
    position, link, box = ctypes.c_int(), pdfium.FPDF_LINK(), pdfium.FS_RECTF()
    buffer = ctypes.create_string_buffer(_MAX_URL_BYTES)
    while pdfium.FPDFLink_Enumerate(page.raw, position, link):
        action = pdfium.FPDFLink_GetAction(link)
        if not action or pdfium.FPDFAction_GetType(action) != pdfium.PDFACTION_URI:
            continue
        if (
            not 0
            < pdfium.FPDFAction_GetURIPath(pdf.raw, action, buffer, len(buffer))
            <= len(buffer)
        ):
            continue
        url = clean(buffer.value.decode(errors="replace")).strip().replace(" ", "%20")
        if url not in known and url.lower().startswith(("http://", "https://")):
            pdfium.FPDFLink_GetAnnotRect(link, box)
            bottom, top = sorted((box.bottom, box.top))
            label = text_page.get_text_bounded(box.left, bottom, box.right, top)
            yield Link(" ".join(clean(label).replace(WRAP_HYPHEN, "").split()), url)
