"""A worker process: runs the functions that arrive on its input, one at a time."""

import ctypes
import os
import pickle
import signal
import struct
import sys
from importlib import import_module

from blowsh.errors import FetchError, unexpected

LENGTH = struct.Struct("!Q")
_PR_SET_PDEATHSIG = 1


def main() -> None:
    if sys.platform == "linux":  # A parser that is stuck would never see its input end.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    jobs, results = sys.stdin.buffer, os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Whatever a library prints must not land among the results.
    import_module("blowsh.content.html.page")  # While the first page is still downloading.
    while header := jobs.read(LENGTH.size):
        outcome = _run(jobs.read(LENGTH.unpack(header)[0]))
        results.write(LENGTH.pack(len(outcome)))
        results.write(outcome)
        results.flush()


def _run(job: bytes) -> bytes:
    try:
        return pickle.dumps(pickle.loads(job)())
    except FetchError as error:
        return pickle.dumps(error)
    except Exception as error:  # noqa: BLE001
        return pickle.dumps(unexpected(error))


if __name__ == "__main__":
    main()
