"""Recent pages, and the Documents made from them. Only successes are ever put here."""

import base64
import hashlib
import time
from dataclasses import asdict, replace
from http.cookiejar import Cookie
from typing import Any, Literal

from pydantic import SecretStr, TypeAdapter

from blowsh import __version__
from blowsh.fetch.loading import Load, Loaded
from blowsh.net.page import Page
from blowsh.settings import MIB, Settings
from blowsh.store.expiring import ExpiringStore

# Encoding one takes several times its size in memory.
MAX_PAGE_BYTES = 4 * MIB
MAX_DOCUMENT_CHARS = 8_000_000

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

    async def page(self, url: str, variant: Variant) -> Page | None:
        page = await self._store.get(self._key(url, variant), _decode) if self._ttl_s else None
        return page if page and self._life(page.fetched_at) > 0 else None

    async def keep_page(self, url: str, variant: Variant, page: Page) -> None:
        if (life := self._life(page.fetched_at)) > 0 and len(page.body) <= MAX_PAGE_BYTES:
            await self._store.set(self._key(url, variant), lambda: _encode(page), life)

    async def loaded(self, load: Load) -> Loaded | None:
        if not self._ttl_s:
            return None
        loaded = await self._store.get(self._key(load), self._loaded.validate_python)
        return loaded if loaded and self._life(loaded.fetched_at) > 0 else None

    async def keep_loaded(self, load: Load, loaded: Loaded) -> None:
        size = sum(len(block.text) for block in loaded.document.blocks)
        if (life := self._life(loaded.fetched_at)) > 0 and size <= MAX_DOCUMENT_CHARS:
            await self._store.set(self._key(load), lambda: self._loaded.dump_python(loaded), life)

    async def clear(self) -> None:
        await self._store.clear()

    async def aclose(self) -> None:
        await self._store.aclose()

    def _life(self, fetched_at: float) -> float:
        return fetched_at + self._ttl_s - time.time()

    def _key(self, *parts: object) -> str:
        return hashlib.sha256(repr((self._viewpoint, parts)).encode()).hexdigest()


def _encode(page: Page) -> dict[str, Any]:
    return asdict(page) | {"body": base64.b64encode(page.body).decode()}


def _decode(stored: dict[str, Any]) -> Page:
    page = Page(**stored)
    return replace(page, body=base64.b64decode(page.body), notices=tuple(page.notices))
