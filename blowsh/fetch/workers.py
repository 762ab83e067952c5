"""Parsing in other processes.

A parser in C cannot be interrupted and may crash on hostile input. In a process of its own it can
be killed at the deadline, and it never holds up the server's other calls.
"""

import asyncio
import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import ParamSpec, TypeVar

from blowsh.errors import FetchError
from blowsh.fetch.worker import LENGTH

P = ParamSpec("P")
T = TypeVar("T")

MAX_WORKERS = 4
# Most jobs take milliseconds, so waiting for a busy worker beats starting another.
ANOTHER_WORKER_AFTER_S = 0.3
IDLE_S = 60
# A worker keeps the memory of its largest job, so it is not kept after a large one.
LARGE_JOB_BYTES = 8 * 1024 * 1024


class _Worker:
    def __init__(self) -> None:
        self.idle_timer: asyncio.TimerHandle | None = None
        self.process = asyncio.create_task(
            asyncio.create_subprocess_exec(
                # -P, or a project's own `blowsh/` in the working directory would be imported.
                *(sys.executable, "-P", "-m", "blowsh.fetch.worker"),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
                start_new_session=True,
            )
        )

    async def exchange(self, job: bytes) -> bytes:
        process = await asyncio.shield(self.process)
        assert process.stdin and process.stdout
        process.stdin.write(LENGTH.pack(len(job)))
        process.stdin.write(job)
        await process.stdin.drain()
        (length,) = LENGTH.unpack(await process.stdout.readexactly(LENGTH.size))
        return await process.stdout.readexactly(length)

    async def end(self) -> None:
        with suppress(OSError):
            process = await self.process
            with suppress(ProcessLookupError):
                process.kill()
            await process.communicate()


class Workers:
    def __init__(self) -> None:
        self._all: set[_Worker] = set()
        self._idle: asyncio.LifoQueue[_Worker] = asyncio.LifoQueue()
        self._slots = asyncio.Semaphore(MAX_WORKERS)
        self._jobs = 0
        self._ending: set[asyncio.Task[None]] = set()

    def warm(self) -> None:
        if not self._all:
            self._rest(self._hire())

    async def run(self, function: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        job = pickle.dumps(partial(function, *args, **kwargs))
        async with self._slots:
            self._jobs += 1
            try:
                answer = await self._exchange(job)
            except (OSError, EOFError):
                # The worker may have died earlier, through no fault of this job.
                answer = await self._exchange_or_blame(job)
            finally:
                self._jobs -= 1
        outcome: T | FetchError = pickle.loads(answer)
        if isinstance(outcome, FetchError):
            raise outcome
        return outcome

    async def aclose(self) -> None:
        for worker in list(self._all):
            self._dismiss(worker)
        await asyncio.gather(*self._ending)

    async def _exchange_or_blame(self, job: bytes) -> bytes:
        try:
            return await self._exchange(job, self._hire())
        except (OSError, EOFError) as error:
            raise FetchError(
                "bad_response",
                "the parser crashed on this content",
                "Try another address for the same content",
            ) from error

    async def _exchange(self, job: bytes, worker: _Worker | None = None) -> bytes:
        worker = worker or await self._take()
        try:
            answer = await worker.exchange(job)
        except BaseException:
            self._dismiss(worker)
            raise
        if len(job) > LARGE_JOB_BYTES:
            self._dismiss(worker)
        else:
            self._rest(worker)
        return answer

    async def _take(self) -> _Worker:
        if (
            self._idle.empty()
            and self._jobs > 2 * len(self._all)
            and len(self._all) < (os.cpu_count() or 1)
        ):
            return self._hire()  # A queue of short jobs, as in a crawl, can use another core.
        with suppress(TimeoutError):
            async with asyncio.timeout(ANOTHER_WORKER_AFTER_S):
                while self._all:
                    worker = await self._idle.get()
                    if worker in self._all and worker.idle_timer:
                        worker.idle_timer.cancel()
                        return worker
        return self._hire()

    def _hire(self) -> _Worker:
        worker = _Worker()
        self._all.add(worker)
        return worker

    def _rest(self, worker: _Worker) -> None:
        worker.idle_timer = asyncio.get_running_loop().call_later(IDLE_S, self._dismiss, worker)
        self._idle.put_nowait(worker)

    def _dismiss(self, worker: _Worker) -> None:
        if worker not in self._all:
            return
        self._all.remove(worker)
        if worker.idle_timer:
            worker.idle_timer.cancel()
        ending = asyncio.create_task(worker.end())
        self._ending.add(ending)
        ending.add_done_callback(self._ending.discard)
