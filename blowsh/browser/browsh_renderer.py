"""Rendering through Browsh's raw modes.

Browsh is asked for a blank address that is unique to the request. That identifies the tab it
opens, which then makes the same visit as a direct render. Once the page is ready Browsh is let
loose on it. So the status is known, and the URL never meets Browsh's habits of decoding it,
dropping its fragment or sending it to a search engine.
"""

import asyncio
import secrets
from contextlib import suppress
from dataclasses import replace
from typing import Any

from blowsh.browser import browsh_replies
from blowsh.browser.browsh import BrowshClient
from blowsh.browser.faults import BrowshFault, CommandFailed
from blowsh.browser.firefox import Firefox
from blowsh.browser.renderer import Renderer, Visitor
from blowsh.browser.request import RenderRequest
from blowsh.browser.tab import Tab
from blowsh.browser.visit import Snapshot
from blowsh.net.egress import BLANK_DOMAIN
from blowsh.net.page import Page

OPEN_TAB_S = 8
ANSWER_S = 8
# Browsh's script may not be listening yet, so the release is repeated.
RELEASE_EVERY_S = 0.1


def stood_in(page: Page, reason: object) -> Page:
    """A page that was read directly although Browsh was wanted."""
    notice = f"Firefox stood in for Browsh: {reason}"
    return replace(_as_served(page), notices=(*page.notices, notice))


def _as_served(page: Page) -> Page:
    return replace(page, body=browsh_replies.without_additions(page.body.decode()).encode())


class BrowshRenderer:
    def __init__(
        self, firefox: Firefox, client: BrowshClient, visit: Visitor, stand_in: Renderer
    ) -> None:
        self._firefox = firefox
        self._client = client
        self._visit = visit
        self._stand_in = stand_in

    async def render(self, request: RenderRequest) -> Page:
        blank = f"http://{secrets.token_hex(8)}.{BLANK_DOMAIN}/"
        opened = self._firefox.expect_tab(blank)
        reply = asyncio.create_task(
            self._client.raw(blank, "PLAIN" if request.layout_text else "DOM")
        )
        try:
            await _either(opened, reply)
            if not opened.done():
                self._firefox.suspect = True
                return stood_in(await self._stand_in.render(request), "it did not open the page")
            snapshot = await self._visit(opened.result(), request)
            try:
                return await self._read(opened.result(), snapshot, reply, request)
            except BrowshFault as fault:
                return stood_in(snapshot.page, fault)
        finally:
            self._firefox.in_background(self._clear_away(opened, reply))

    async def _read(
        self, tab: Tab, snapshot: Snapshot, reply: asyncio.Task[str], request: RenderRequest
    ) -> Page:
        if snapshot.beyond_dom:
            raise BrowshFault(f"it cannot see into {' or '.join(snapshot.beyond_dom)}")
        if not request.layout_text:
            dom = browsh_replies.clean_dom(
                await self._answer(tab, reply, request), snapshot.language
            )
            return replace(snapshot.page, source="browsh", body=dom.encode())
        try:
            page_text = await tab.run("visible_text", isolated=True)
        except CommandFailed as error:
            raise BrowshFault("the page moved on while it was read") from error
        layout = browsh_replies.clean_plain(await self._answer(tab, reply, request))
        text = await asyncio.to_thread(browsh_replies.checked_against, layout, page_text)
        return replace(_as_served(snapshot.page), source="browsh", layout_text=text)

    async def _answer(self, tab: Tab, reply: asyncio.Task[str], request: RenderRequest) -> str:
        response = tab.response
        allowed = min(ANSWER_S, request.deadline.remaining / 2)
        try:
            async with asyncio.timeout(allowed):
                while not reply.done():
                    with suppress(CommandFailed):  # Browsh closes the tab as it answers.
                        await tab.run("release")
                    await asyncio.wait([reply], timeout=RELEASE_EVERY_S)
        except TimeoutError:
            self._firefox.suspect |= allowed == ANSWER_S
            raise BrowshFault("it did not answer in time") from None
        if tab.response is not response:
            raise BrowshFault("the page moved on while it was read")
        return reply.result()

    async def _clear_away(self, opened: asyncio.Future[Tab], reply: asyncio.Task[str]) -> None:
        """Close the tab unless Browsh did, even one that opens after the call was cancelled."""
        if not reply.done():
            await _either(opened, reply)
        answered = reply.done() and reply.exception() is None
        reply.cancel()
        if not opened.cancel() and not answered:
            self._firefox.close_tab(opened.result())


async def _either(*outcomes: asyncio.Future[Any]) -> None:
    await asyncio.wait(outcomes, timeout=OPEN_TAB_S, return_when=asyncio.FIRST_COMPLETED)
