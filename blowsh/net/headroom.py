"""Turns for large bodies, so that many at once do not add up in memory."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager

from blowsh.settings import MIB

# How many bodies past each size may be in hand at once.
PLACES = ((1 * MIB, 8), (4 * MIB, 1))


class Claim:
    def __init__(self, gates: list[tuple[int, asyncio.Semaphore]]) -> None:
        self._gates = gates
        self._passed = 0

    async def grow_to(self, size: int) -> None:
        """Wait until a body of this size may be held."""
        for least, gate in self._gates[self._passed :]:
            if size > least:
                await gate.acquire()
                self._passed += 1

    def give_up(self) -> None:
        for _, gate in self._gates[: self._passed]:
            gate.release()
        self._passed = 0


class Headroom:
    def __init__(self) -> None:
        self._gates = [(size, asyncio.Semaphore(places)) for size, places in PLACES]

    @contextmanager
    def claim(self) -> Iterator[Claim]:
        claim = Claim(self._gates)
        try:
            yield claim
        finally:
            claim.give_up()
