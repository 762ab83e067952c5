"""The pages that a site lists: its sitemaps and llms.txt."""

import asyncio
from collections import deque
from contextlib import suppress
from urllib.parse import urljoin

from blowsh.crawl.frontier import Frontier
from blowsh.crawl.sitemaps import Sitemap
from blowsh.crawl.visitor import Visitor
from blowsh.deadline import Deadline
from blowsh.errors import FetchError, brief
from blowsh.net import urls
from blowsh.net.retry import BUSY_STATUSES

MAX_SITEMAPS = 50
MAX_LISTED = 100_000
_USUAL_PLACES = (
    "sitemap.xml",
    "/sitemap.xml",
    "/sitemap_index.xml",
    "/sitemap.xml.gz",
    "/sitemap.txt",
)


class Discovery:
    def __init__(self, seed: str, visitor: Visitor, frontier: Frontier, deadline: Deadline) -> None:
        self._seed = seed
        self._visitor = visitor
        self._frontier = frontier
        self._deadline = deadline
        self._read: set[str] = set()
        self._waiting: deque[str] = deque()
        self._listed = 0
        self._gaps: list[str] = []
        self.was_cut_short = False
        """Whether another try might find more."""

    async def run(self) -> list[str]:
        """Offer the frontier what is listed. Returns notices of what could not be read."""
        try:
            async with self._deadline.enforced():
                await self._read_all()
        except FetchError:
            self._gaps.append("time ran out")
            self.was_cut_short = True
        gaps = list(dict.fromkeys(self._gaps))[:3]
        return [f"the sitemaps were not read in full: {'; '.join(gaps)}"] if gaps else []

    async def _read_all(self) -> None:
        with suppress(FetchError):  # Without robots.txt there are still the usual places.
            self._enqueue(await self._visitor.declared_sitemaps(self._seed, self._deadline))
        await self._read_declared()
        if not self._listed:
            await self._read_first_of(_USUAL_PLACES)
            await self._read_declared()
        await self._read_first_of(("llms.txt", "/llms.txt"))

    async def _read_declared(self) -> None:
        while self._waiting:
            if len(self._read) >= MAX_SITEMAPS or self._listed >= MAX_LISTED:
                self._gaps.append(f"{len(self._waiting)} more files are over the limit")
                self._waiting.clear()
            else:
                await self._take(self._waiting.popleft(), declared=True)

    async def _read_first_of(self, places: tuple[str, ...]) -> None:
        for place in places:
            if await self._take(urljoin(self._seed, place), declared=False):
                return

    async def _take(self, address: str, *, declared: bool) -> bool:
        """Whether the file listed anything. A guessed one may be absent unremarked."""
        if address in self._read:
            return False
        self._read.add(address)
        try:
            url = urls.resolve(self._seed, address)
            sitemap = await self._visitor.sitemap(url, self._deadline)
        except FetchError as error:
            self.was_cut_short |= error.code == "timeout"
            if declared or error.code == "timeout":
                self._gaps.append(brief(error.cause, 120))
            return False
        if not isinstance(sitemap, Sitemap):
            self.was_cut_short |= sitemap in BUSY_STATUSES
            if declared or sitemap in BUSY_STATUSES:
                self._gaps.append(f"{brief(address, 120)} answered HTTP {sitemap}")
            return False
        if not sitemap.whole:
            self._gaps.append(f"{brief(address, 120)} is damaged or too large")
        for number, lead in enumerate(sitemap.leads):
            self._frontier.offer(lead, None)
            if number % 200 == 199:
                await asyncio.sleep(0)  # Other calls must not wait for a long list.
        self._listed += len(sitemap.leads)
        self._enqueue(sitemap.children)
        return bool(sitemap.leads or sitemap.children)

    def _enqueue(self, addresses: list[str]) -> None:
        """Those named after the seed's part of the site first, since the limit may cut the rest."""
        part = self._seed.split("/")[3].lower()
        self._waiting.extend(sorted(addresses, key=lambda address: part not in address.lower()))
