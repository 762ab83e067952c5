"""Asking engines at once, and deciding when enough of them have answered."""

import asyncio
from collections.abc import Callable, Coroutine, Sequence
from typing import Any

from blowsh.deadline import Deadline
from blowsh.search.asking import Inquiry
from blowsh.search.fusion import admitted

ENOUGH_INDEXES = 2
GRACE_S = 0.5
# With some results in hand but not enough, this long covers a cold start of the browser.
PATIENCE_S = 10


class Poller:
    """An engine that is late goes on in the background, so that the next search profits from it."""

    def __init__(self) -> None:
        self._running: set[asyncio.Task[None]] = set()

    async def poll(
        self,
        inquiries: Sequence[Inquiry],
        ask: Callable[[Inquiry], Coroutine[Any, Any, None]],
        deadline: Deadline,
        *,
        has_enough: Callable[[], bool],
        has_something: Callable[[], bool],
    ) -> None:
        pending = {asyncio.create_task(ask(inquiry)) for inquiry in inquiries}
        self._running |= pending
        for task in pending:
            task.add_done_callback(self._running.discard)
        cutoff = Deadline(deadline.remaining)
        try:
            while pending and cutoff.remaining:
                _, pending = await asyncio.wait(
                    pending, timeout=cutoff.remaining, return_when=asyncio.FIRST_COMPLETED
                )
                if has_something():
                    cutoff = Deadline(
                        min(cutoff.remaining, GRACE_S if has_enough() else PATIENCE_S)
                    )
        except asyncio.CancelledError:
            for task in pending:
                task.cancel()
            raise

    async def aclose(self) -> None:
        for task in self._running:
            task.cancel()
        await asyncio.gather(*self._running, return_exceptions=True)


def is_consensus(inquiries: Sequence[Inquiry]) -> bool:
    """Whether each wording has results from enough indexes, or from all that can still give any."""
    for wording in {inquiry.query.text for inquiry in inquiries}:
        asked = [inquiry for inquiry in inquiries if inquiry.query.text == wording]
        heard = {
            index
            for inquiry in asked
            for hit, _ in admitted(inquiry)
            for index in hit.indexes or (inquiry.engine.index,)
        }
        awaited = {inquiry.engine.index for inquiry in asked if inquiry.state == "late"} - heard
        if awaited and len(heard) < ENOUGH_INDEXES:
            return False
    return True
