"""Resume tokens: a stored state, and the result that came of it."""

import secrets
from pathlib import Path

from pydantic import TypeAdapter

from blowsh.crawl.result import CrawlResult
from blowsh.crawl.state import CrawlState
from blowsh.errors import FetchError
from blowsh.store.expiring import ExpiringStore

LIFE_S = 30 * 60
TOKEN_BYTES = 12


class Tokens:
    """A state is never changed once stored, so a token can be presented any number of times."""

    def __init__(self, data_dir: Path) -> None:
        self._store = ExpiringStore(data_dir, "resume")
        self._results = TypeAdapter(CrawlResult)

    async def issue(self, state: CrawlState) -> str | None:
        token = secrets.token_hex(TOKEN_BYTES)
        return token if await self._store.set(f"state:{token}", state.encode, LIFE_S) else None

    async def state(self, token: str) -> CrawlState:
        state = await self._store.get(f"state:{token}", CrawlState.decode)
        if state is None:
            raise FetchError(
                "unknown_token",
                "this resume token is unknown or has expired",
                f"Start again with `url`. Tokens last {LIFE_S // 60} minutes, and outlive a "
                "container only on a volume (docker run -v blowsh:/data)",
            )
        return state

    async def result(self, request: str) -> CrawlResult | None:
        return await self._store.get(f"result:{request}", self._results.validate_python)

    async def settle(self, request: str, result: CrawlResult) -> CrawlResult:
        """The first result for a request stands, even against another server's."""
        await self._store.add(
            f"result:{request}", lambda: self._results.dump_python(result), LIFE_S
        )
        return await self.result(request) or result

    async def aclose(self) -> None:
        await self._store.aclose()
