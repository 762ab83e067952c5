"""What the ladder is asked for, and what it gives."""

import math
from dataclasses import dataclass, field
from typing import Literal

from blowsh.content.document import Document, Form, Shaping
from blowsh.content.sniff import Kind
from blowsh.errors import BlowshError, brief
from blowsh.fetch.options import ArchiveUse, Tier
from blowsh.net import urls
from blowsh.net.caller import NOBODY, Caller
from blowsh.net.page import Source


@dataclass(frozen=True, slots=True)
class Load:
    """Everything that decides which Document comes back, and nothing about how it is viewed."""

    url: str
    """Normalised. It has a fragment only when that is a route for the browser."""
    form: Form | Literal["accessibility"] = "markdown"
    tier: Tier = "auto"
    selector: str | None = None
    wait_ms: int = 0
    archive: ArchiveUse = "off"
    shaping: Shaping | None = None

    # These decide how the page is got, and are left out of the repr that keys the cache.
    robots: bool = field(default=False, repr=False)
    """Whether robots.txt must allow the address and each of its redirects."""
    retry_busy: bool = field(default=True, repr=False)
    max_age_s: float = field(default=math.inf, repr=False)
    """How old a cached copy may be."""
    caller: Caller = field(default=NOBODY, repr=False)
    validators: tuple[tuple[str, str], ...] = field(default=(), repr=False)
    """Those of an earlier `Loaded`. If they still hold, the load ends in `NotModified`."""

    @property
    def needs_browser(self) -> bool:
        return self.tier == "2" or bool(self.wait_ms) or "#" in self.url

    @property
    def takes_markdown(self) -> bool:
        """Whether a server's own Markdown would do."""
        return self.form == "markdown" and not (self.selector or self.shaping)

    @property
    def takes_layout(self) -> bool:
        """Whether Browsh's layout of the whole text is the answer."""
        return self.form == "plain" and not self.selector


class NotModified(BlowshError):
    """The server says that the page is as it was."""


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
    still_loading: bool = False
    credentialed: bool = False
    """Whether a login may have opened it, so that nothing of it is to be stored for good."""
    scripted: bool = False
    """Whether a browser could show something other than this."""
    validators: tuple[tuple[str, str], ...] = ()
    """The headers with which to ask whether the page has changed."""
    notices: tuple[str, ...] = ()

    def notices_for(self, asked: str) -> tuple[str, ...]:
        if urls.without_fragment(self.url) == urls.without_fragment(asked):
            return self.notices
        return (f"redirected to {brief(self.url, 500)}", *self.notices)
