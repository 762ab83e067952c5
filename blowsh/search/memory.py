"""What is known of each engine, on disk so that restarts and other servers respect it too."""

import asyncio
import hashlib
import time
from dataclasses import dataclass
from typing import TypeVar

from pydantic import TypeAdapter

from blowsh.net.pacing import Pace
from blowsh.search.engine import Answer, Engine, Query
from blowsh.settings import Settings
from blowsh.store.expiring import ExpiringStore

T = TypeVar("T")

BROWSER_REMEMBERED_S = 6 * 3600
TURN_POLL_S = 0.1


@dataclass(frozen=True, slots=True)
class Standing:
    """How an engine is to be treated until `until`."""

    until: float = 0
    blocked_by: str = ""
    needs_browser: bool = False


@dataclass(frozen=True, slots=True)
class Dated:
    answer: Answer
    fetched_at: float


class EngineMemory:
    def __init__(self, settings: Settings) -> None:
        self._store = ExpiringStore(settings.blowsh_data_dir, "search")
        self._ttl_s = settings.cache_ttl_ms / 1000
        # A block follows the IP address, so each proxy has a history of its own.
        proxies = (settings.blowsh_proxy_url, settings.https_proxy, settings.all_proxy)
        self._route = next((proxy.get_secret_value() for proxy in proxies if proxy), "")
        self._standings: dict[Engine, Standing] = {}
        self._paces: dict[Engine, Pace] = {}
        self._standing_format = TypeAdapter(Standing)
        self._dated_format = TypeAdapter(Dated)

    async def standing(self, engine: Engine) -> Standing:
        stored = await self._store.get(self._key(engine), self._standing_format.validate_python)
        known = stored or self._standings.get(engine, Standing())
        return known if known.until > time.time() else Standing()

    async def cool_down(self, engine: Engine, seconds: float, blocked_by: str) -> None:
        await self._keep(engine, Standing(time.time() + seconds, blocked_by=blocked_by))

    async def prefer_browser(self, engine: Engine) -> None:
        await self._keep(engine, Standing(time.time() + BROWSER_REMEMBERED_S, needs_browser=True))

    async def take_turn(self, engine: Engine) -> None:
        await self._paces.setdefault(engine, Pace(engine.interval_s)).wait()
        turn = self._key(engine, "turn")
        while not await self._store.add(turn, lambda: True, engine.interval_s):  # noqa: ASYNC110
            await asyncio.sleep(TURN_POLL_S)

    async def answer(self, engine: Engine, query: Query) -> Dated | None:
        dated = await self._store.get(self._key(engine, query), self._dated_format.validate_python)
        return dated if dated and dated.fetched_at + self._ttl_s > time.time() else None

    async def keep_answer(self, engine: Engine, query: Query, dated: Dated) -> None:
        if self._ttl_s:
            key = self._key(engine, query)
            await self._store.set(key, lambda: self._dated_format.dump_python(dated), self._ttl_s)

    async def aclose(self) -> None:
        await self._store.aclose()

    async def _keep(self, engine: Engine, standing: Standing) -> None:
        self._standings[engine] = standing  # For when the folder cannot be written.
        stored = self._standing_format.dump_python(standing)
        await self._store.set(self._key(engine), lambda: stored, standing.until - time.time())

    def _key(self, engine: Engine, subject: object = "standing") -> str:
        return hashlib.sha256(repr((engine, self._route, subject)).encode()).hexdigest()
