"""Reading ahead, so that several pages load at once while the crawl keeps its order."""

import asyncio
from collections.abc import Mapping

from blowsh.crawl.visitor import Visited, Visitor
from blowsh.errors import FetchError, unexpected

# A slow page holds the others back for no longer than this.
KEEP_ORDER_S = 2.0


class Prefetch:
    def __init__(self, visitor: Visitor) -> None:
        self._visitor = visitor
        self._tasks: dict[str, asyncio.Task[Visited | FetchError]] = {}
        self._slow: set[str] = set()

    async def next_of(
        self, wanted: Mapping[str, str], at_once: int
    ) -> tuple[str, Visited | FetchError] | None:
        """The outcome of the first of `wanted` (URLs by key) that is not slow.

        None when that one has just turned out to be slow: ask again, with `slow` more.
        """
        first = next((key for key in wanted if key not in self._slow), None)
        for key, url in wanted.items():
            running = sum(not task.done() for task in self._tasks.values())
            if key not in self._tasks and (running < at_once or (key == first and not self._slow)):
                self._tasks[key] = asyncio.create_task(self._visit(url))
        awaited = {
            key: self._tasks[key]
            for key in wanted
            if key in self._tasks and (key == first or key in self._slow)
        }
        tasks = list(awaited.values()) or [task for task in self._tasks.values() if not task.done()]
        await asyncio.wait(tasks, timeout=KEEP_ORDER_S, return_when=asyncio.FIRST_COMPLETED)
        for key, task in awaited.items():
            if task.done():
                self.drop(key)
                return key, task.result()
        if first in awaited and wanted[first] in self._visitor.asked_at:
            self._slow.add(first)
        return None

    @property
    def slow(self) -> int:
        return len(self._slow)

    def drop(self, key: str) -> None:
        self._slow.discard(key)
        if task := self._tasks.pop(key, None):
            task.cancel()

    def cancel(self) -> None:
        for key in list(self._tasks):
            self.drop(key)

    async def _visit(self, url: str) -> Visited | FetchError:
        try:
            return await self._visitor.visit(url)
        except FetchError as error:
            return error
        except Exception as error:  # noqa: BLE001
            return unexpected(error)
