"""What the ladder is asked for, and what it gives."""

from dataclasses import dataclass

from blowsh.content.document import Document, Form
from blowsh.content.sniff import Kind
from blowsh.fetch.options import ArchiveUse, Tier
from blowsh.net.page import Source


@dataclass(frozen=True, slots=True)
class Load:
    """Everything that decides which Document comes back, and nothing about how it is viewed."""

    url: str
    """Normalised. It has a fragment only when that is a route for the browser."""
    form: Form = "markdown"
    tier: Tier = "auto"
    selector: str | None = None
    wait_ms: int = 0
    archive: ArchiveUse = "off"
    robots: bool = False
    """Whether robots.txt must allow the address and each of its redirects."""


@dataclass(frozen=True, slots=True)
class Loaded:
    url: str
    """After every redirect."""
    status: int
    source: Source
    fetched_at: float
    document: Document
    kind: Kind = "html"
    incomplete: bool = False
    """Whether some of the page's text is known to be missing, or may be."""
    scripted: bool = False
    """Whether a browser could show something other than this."""
    notices: tuple[str, ...] = ()
