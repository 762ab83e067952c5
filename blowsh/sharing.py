"""Identical requests that overlap in time share one piece of work."""

import asyncio
from collections.abc import Callable, Coroutine, Hashable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from blowsh.deadline import Deadline

T = TypeVar("T")


@dataclass
class _Flight(Generic[T]):
    task: asyncio.Task[T]
    deadline: Deadline
    passengers: int = 0


class SharedWork(Generic[T]):
    """The work goes on for as long as anyone waits for it, and plans for the most patient."""

    def __init__(self) -> None:
        self._flights: dict[Hashable, _Flight[T]] = {}

    async def run(
        self, key: Hashable, deadline: Deadline, work: Callable[[Deadline], Coroutine[Any, Any, T]]
    ) -> T:
        if key not in self._flights:
            common = Deadline(deadline.remaining)
            self._flights[key] = _Flight(asyncio.create_task(work(common)), common)
        flight = self._flights[key]
        flight.deadline.ends_at = max(flight.deadline.ends_at, deadline.ends_at)
        flight.passengers += 1
        try:
            await asyncio.wait([flight.task])
            return flight.task.result()
        finally:
            deadline.doing = flight.deadline.doing
            flight.passengers -= 1
            if not flight.passengers:
                del self._flights[key]
                flight.task.cancel()
                flight.task.add_done_callback(lambda task: task.cancelled() or task.exception())

    async def aclose(self) -> None:
        tasks = [flight.task for flight in self._flights.values()]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
