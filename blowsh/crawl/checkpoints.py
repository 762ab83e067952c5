"""When a long crawl saves its state."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

EVERY_S = 2
# Saving takes longer as a crawl grows; it never gets more than one part in this many of the time.
WORK_PER_SAVE = 20


class Schedule:
    def __init__(self) -> None:
        self._due_at = 0.0

    @property
    def is_due(self) -> bool:
        return time.monotonic() > self._due_at

    @contextmanager
    def saving(self) -> Iterator[None]:
        began = time.monotonic()
        yield
        ended = time.monotonic()
        self._due_at = ended + max(EVERY_S, (ended - began) * WORK_PER_SAVE)
