"""The renderers' common interface, and the one that reads Firefox directly."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Protocol

from blowsh.browser.faults import CommandFailed
from blowsh.browser.firefox import Firefox
from blowsh.browser.request import RenderRequest
from blowsh.browser.tab import Tab
from blowsh.browser.visit import Snapshot
from blowsh.net.page import Page

Visitor = Callable[[Tab, RenderRequest], Awaitable[Snapshot]]

RESET_TIMEOUT_S = 3
# A tab that is being emptied is usually free sooner than a new one could be opened.
WAIT_FOR_RESET_S = 0.15
# Each tab holds a process, so those of a burst are closed once it is over.
SPARE_TABS_KEPT_S = 3


class Renderer(Protocol):
    async def render(self, request: RenderRequest) -> Page: ...


class FirefoxRenderer:
    """Reuses tabs, since opening one costs more than rendering a small page."""

    def __init__(self, firefox: Firefox, visit: Visitor) -> None:
        self._firefox = firefox
        self._visit = visit
        self._free: asyncio.LifoQueue[Tab] = asyncio.LifoQueue()
        self._coming = 0
        self._tidying: asyncio.TimerHandle | None = None

    async def render(self, request: RenderRequest) -> Page:
        tab = await self._take()
        try:
            return (await self._visit(tab, request)).page
        finally:
            self._supply(self._emptied(tab))

    async def _take(self) -> Tab:
        if self._coming or not self._free.empty():
            with suppress(TimeoutError):
                async with asyncio.timeout(WAIT_FOR_RESET_S):
                    return await self._free.get()
        opening = asyncio.create_task(self._firefox.new_tab())
        try:
            return await asyncio.shield(opening)
        except asyncio.CancelledError:
            self._supply(opening)
            raise

    def _supply(self, tab: Awaitable[Tab]) -> None:
        async def put() -> None:
            try:
                self._free.put_nowait(await tab)
            finally:
                self._coming -= 1
            if self._tidying:
                self._tidying.cancel()
            self._tidying = asyncio.get_running_loop().call_later(
                SPARE_TABS_KEPT_S, self._close_spare_tabs
            )

        self._coming += 1
        self._firefox.in_background(put())

    def _close_spare_tabs(self) -> None:
        while self._free.qsize() > 1 and self._firefox.healthy:
            self._firefox.close_tab(self._free.get_nowait())

    async def _emptied(self, tab: Tab) -> Tab:
        """Stop the page's scripts and requests, and keep the next visit from reading it."""
        blank = {"context": tab.context, "url": "about:blank", "wait": "complete"}
        try:
            await tab.bidi.send("browsingContext.navigate", blank, RESET_TIMEOUT_S)
        except CommandFailed:
            self._firefox.close_tab(tab)
            raise
        return tab
