"""Restrictions under which Firefox would hang, found before it is started."""

import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from blowsh.errors import FetchError
from blowsh.settings import MIB

MIN_MEMORY_BYTES = 400 * MIB
MIN_TASKS = 256
_CAP_SYS_CHROOT = 1 << 18
_CGROUP = Path("/sys/fs/cgroup")
# What Firefox's sandbox does. It copes without user namespaces, but not with chroot refused in one.
_SANDBOX_PROBE = """
import ctypes, sys
libc = ctypes.CDLL(None)
sys.exit(3 if libc.unshare(0x10000000) == 0 and libc.chroot(b"/") != 0 else 0)
"""


def check_confinement() -> None:
    """Blocks briefly."""
    try:
        tempfile.TemporaryFile().close()
    except OSError as error:
        raise _refusal(
            "it has no writable temporary folder", "With --read-only, add --tmpfs /tmp"
        ) from error
    if _limit("memory.max", "memory/memory.limit_in_bytes") < MIN_MEMORY_BYTES:
        raise _refusal("the memory limit is too low", "Raise --memory to 1g or more")
    if _limit("pids.max", "pids/pids.max") < MIN_TASKS:
        raise _refusal("the limit on threads is too low", "Raise --pids-limit to 1024 or more")
    if _chroot_is_refused():
        raise _refusal(
            "its sandbox may not call chroot", "With --cap-drop, add --cap-add SYS_CHROOT"
        )


def _limit(*names: str) -> float:
    """The container's limit, by its names in cgroup v2 and v1."""
    for name in names:
        with suppress(OSError, ValueError):
            return int((_CGROUP / name).read_text())
    return float("inf")


def _chroot_is_refused() -> bool:
    try:
        status = Path("/proc/self/status").read_text()
    except OSError:
        return False
    bounding_set = int(status.partition("CapBnd:")[2].split()[0], 16)
    if bounding_set & _CAP_SYS_CHROOT:
        return False
    probe = [sys.executable, "-IS", "-c", _SANDBOX_PROBE]
    return subprocess.run(probe, stdin=subprocess.DEVNULL, capture_output=True).returncode == 3


def _refusal(why: str, remedy: str) -> FetchError:
    hint = f"{remedy}. Pages that need no script still work with tier=1"
    return FetchError("browser_unavailable", f"Firefox cannot run here: {why}", hint)
