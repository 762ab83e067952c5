"""Telling office files apart by what their archive holds, whatever they are called."""

import zipfile
import zlib
from io import BytesIO

from blowsh.content.document import Document
from blowsh.content.office.failures import damaged
from blowsh.content.office.sheets import read_workbook
from blowsh.content.office.word import read_word
from blowsh.errors import FetchError

_OLE = b"\xd0\xcf\x11\xe0"
_ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, OSError, ValueError)


def read_office(body: bytes, url: str, max_bytes: int) -> Document:
    if body.startswith(_OLE):
        if _has_stream(body, "EncryptedPackage"):
            raise _encrypted()
        if not _has_stream(body, "Root Entry"):
            raise damaged("office file", EOFError("its directory is missing"))
        if _has_stream(body, "WordDocument") or not _has_stream(body, "Workbook"):
            raise _unsupported("an Office file of the old kind, such as .doc or .ppt")
        return read_workbook(body)
    names = _checked_names(body, max_bytes)
    if any(name.startswith("word/document") for name in names):
        return read_word(body, url)
    if any(name.startswith("xl/workbook") for name in names) or b".spreadsheet" in body[:100]:
        return read_workbook(body)
    if any(name.startswith("ppt/") for name in names):
        raise _unsupported("a PowerPoint file")
    raise _unsupported("a zip archive that is neither a Word file nor a spreadsheet")


def _has_stream(body: bytes, name: str) -> bool:
    return name.encode("utf-16-le") in body


def _checked_names(body: bytes, max_bytes: int) -> list[str]:
    try:
        with zipfile.ZipFile(BytesIO(body)) as archive:
            members = archive.infolist()
            if any(member.flag_bits & 1 for member in members):
                raise _encrypted()
            if sum(member.file_size for member in members) > max_bytes:
                cause = f"the archive expands past the limit of {max_bytes:,} bytes"
                raise FetchError("too_large", cause, "The operator can raise BLOWSH_MAX_BYTES")
            # This reads no further than the declared sizes, so a false one fails its checksum.
            if broken := archive.testzip():
                raise zipfile.BadZipFile(f"bad checksum for {broken}")
            return archive.namelist()
    except _ZIP_FAULTS as error:
        raise damaged("zip archive or office file", error) from error


def _encrypted() -> FetchError:
    cause = "the file is encrypted and needs a password"
    return FetchError("bad_document", cause, "Use a copy saved without one")


def _unsupported(what: str) -> FetchError:
    cause = f"this is {what}, which cannot be read"
    return FetchError("unsupported_content", cause, "Use a PDF, DOCX, XLSX or CSV version of it")
