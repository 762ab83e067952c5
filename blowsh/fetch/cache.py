"""Recent pages, and the Documents made from them. Only successes are ever put here."""

import base64
import hashlib
import time
from collections.abc import Callable
from dataclasses import asdict, replace
from http.cookiejar import Cookie
from typing import Any, Literal, TypeVar

from pydantic import SecretStr, TypeAdapter

from blowsh import __version__
from blowsh.fetch.loading import Load, Loaded
from blowsh.net.page import Page
from blowsh.settings import MIB, Settings
from blowsh.store.expiring import ExpiringStore

# Encoding one takes several times its size in memory.
MAX_PAGE_BYTES = 4 * MIB
MAX_DOCUMENT_CHARS = 8_000_000

Kept = TypeVar("Kept", Page, Loaded)
Variant = Literal["markdown", "source", "rendered", "archive"]
"""A server's Markdown, other HTTP answers, a browser's DOM, an archive's capture."""


class PageCache:
    def __init__(self, settings: Settings, cookies: list[Cookie]) -> None:
        self._ttl_s = settings.cache_ttl_ms / 1000
        self._store = ExpiringStore(settings.blowsh_data_dir, "cache")
        self._loaded = TypeAdapter(Loaded)
        # Servers that share a folder must not see what only another's guard or login let in.
        viewpoint = {
            name: value.get_secret_value() if isinstance(value, SecretStr) else value
            for name, value in settings
            if name not in ("cache_ttl_ms", "blowsh_max_chars")
        }
        login = [(cookie.domain, cookie.name, cookie.value) for cookie in cookies]
        self._viewpoint = repr((__version__, viewpoint, login))

    async def loaded(self, load: Load) -> Loaded | None:
        for key in dict.fromkeys((_as_http_only(load), load)):
            if loaded := await self._get(load, self._key(key), self._loaded.validate_python):
                return loaded
        return None

    async def keep_loaded(self, load: Load, loaded: Loaded) -> None:
        if sum(len(block.text) for block in loaded.document.blocks) <= MAX_DOCUMENT_CHARS:
            key = self._key(_as_http_only(load) if loaded.source == "http" else load)
            await self._set(load, key, lambda: self._loaded.dump_python(loaded), loaded.fetched_at)

    async def source(self, load: Load) -> Page | None:
        markdown = await self.page(load, "markdown") if load.takes_markdown else None
        return markdown or await self.page(load, "source")

    async def render(self, load: Load) -> Page | None:
        page = await self.page(load, "rendered")
        lacks_layout = page and page.source == "browsh" and not page.layout_text
        return None if load.wait_ms or (lacks_layout and load.takes_layout) else page

    async def page(self, load: Load, variant: Variant) -> Page | None:
        return await self._get(load, self._key(load.url, variant), _decode)

    async def keep_page(self, load: Load, variant: Variant, page: Page) -> None:
        if len(page.body) <= MAX_PAGE_BYTES:
            key = self._key(load.url, variant)
            await self._set(load, key, lambda: _encode(page), page.fetched_at)

    async def forget(self, url: str) -> None:
        """Every form of the page."""
        if self._ttl_s:
            await self._store.drop(self._key(url))

    async def clear(self) -> None:
        await self._store.clear()

    async def aclose(self) -> None:
        await self._store.aclose()

    async def _get(self, load: Load, key: str, decode: Callable[[Any], Kept]) -> Kept | None:
        max_age_s = min(self._ttl_s, load.max_age_s)
        if not max_age_s or load.caller.is_private:
            return None
        kept = await self._store.get(key, decode)
        return kept if kept and time.time() - kept.fetched_at < max_age_s else None

    async def _set(
        self, load: Load, key: str, encode: Callable[[], Any], fetched_at: float
    ) -> None:
        life_s = fetched_at + self._ttl_s - time.time()
        if life_s > 0 and not load.caller.is_private:
            await self._store.set(key, encode, life_s, group=self._key(load.url))

    def _key(self, *parts: object) -> str:
        return hashlib.sha256(repr((self._viewpoint, parts)).encode()).hexdigest()


def _as_http_only(load: Load) -> Load:
    """What HTTP alone could give is the same Document under either tier."""
    return replace(load, tier="1") if load.tier == "auto" and not load.needs_browser else load


def _encode(page: Page) -> dict[str, Any]:
    return asdict(page) | {"body": base64.b64encode(page.body).decode()}


def _decode(stored: dict[str, Any]) -> Page:
    page = Page(**stored)
    return replace(page, body=base64.b64decode(page.body), notices=tuple(page.notices))
