"""`convert_document`: HTML that the caller has, or a file, through the same reader as a page."""

import asyncio
import os
import stat
from pathlib import Path
from urllib.parse import quote

from blowsh.content.document import Shaping
from blowsh.content.sniff import sniff
from blowsh.errors import FetchError, brief
from blowsh.fetch.loading import Loaded
from blowsh.fetch.options import ConvertOptions
from blowsh.fetch.reader import Reader
from blowsh.net import urls
from blowsh.net.page import Page
from blowsh.settings import Settings


async def load_document(
    reader: Reader,
    settings: Settings,
    options: ConvertOptions,
    data: bytes | None,
    *,
    confined: bool = False,
    shaping: Shaping | None = None,
) -> Loaded:
    """`data` stands in for the file at `path`. `confined` holds `path` to BLOWSH_FILES_DIR."""
    base_url = urls.normalise(options.base_url) if options.base_url else ""
    if options.html:
        page = Page(
            base_url, 200, {"content-type": "text/html"}, options.html.encode(errors="replace")
        )
        return await reader.read_given(page, "the HTML", shaping)
    path = Path(options.path or "")
    if data is None:
        limit = max(settings.blowsh_max_bytes, settings.pdf_max_bytes)
        located = _inside(settings.blowsh_files_dir, path) if confined else path
        data = await asyncio.to_thread(_read, located, limit)
    name = quote(os.fsencode(path.name))
    kind = sniff(data, "", name)
    setting, limit = settings.size_cap(is_pdf=kind == "pdf")
    if len(data) > limit:
        cause = f"{brief(path.name)} is larger than the limit of {limit:,} bytes"
        raise FetchError("too_large", cause, f"The operator can raise {setting}")
    is_html = kind == "html" or (kind == "text" and path.suffix.lower() in (".html", ".htm"))
    page = (
        Page(base_url, 200, {"content-type": "text/html"}, data)
        if is_html
        else Page(name, 200, {}, data)
    )
    return await reader.read_given(page, path.name, shaping)


def _inside(folder: Path | None, path: Path) -> Path:
    if folder is None:
        cause = "reading files is switched off"
        raise FetchError("invalid_argument", cause, "The operator can set BLOWSH_FILES_DIR")
    try:
        resolved = (folder / path).resolve()
        if resolved.is_relative_to(folder.resolve()):
            return resolved
    except (OSError, ValueError, RuntimeError) as error:
        raise _unreadable(path, error) from error
    cause = f"{brief(str(path))} is outside {folder}"
    raise FetchError("invalid_argument", cause, "Give a path inside that folder")


def _read(path: Path, limit: int) -> bytes:
    try:
        # Without O_NONBLOCK, opening a named pipe would wait for ever.
        with open(path, "rb", opener=lambda name, _: os.open(name, os.O_NONBLOCK)) as file:
            if not stat.S_ISREG(os.fstat(file.fileno()).st_mode):
                raise OSError("not an ordinary file")
            return file.read(limit + 1)
    except (OSError, ValueError) as error:
        raise _unreadable(path, error) from error


def _unreadable(path: Path, error: Exception) -> FetchError:
    cause = f"cannot read {brief(str(path))} ({getattr(error, 'strerror', None) or error})"
    return FetchError("invalid_argument", cause, "Check the path")
