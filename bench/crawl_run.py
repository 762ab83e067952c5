"""A crawler's command, measured with all its children."""

import subprocess
import time
from contextlib import suppress
from dataclasses import dataclass

import psutil

from tests.support.server import COMMAND, environment

SAMPLE_EVERY_S = 0.25


@dataclass
class Run:
    seconds: float
    cpu_seconds: float
    peak_pss_mb: float


def measure(command, env):
    began, cpu_before, peak = time.perf_counter(), _children_cpu_s(), 0
    with subprocess.Popen(command, env=env, stdout=subprocess.DEVNULL) as process:
        while process.returncode is None:
            peak = max(peak, _tree_pss(process.pid))
            with suppress(subprocess.TimeoutExpired):
                process.wait(SAMPLE_EVERY_S)
    assert process.returncode == 0, command
    return Run(time.perf_counter() - began, _children_cpu_s() - cpu_before, peak / 1e6)


def crawl_to(folder, url, *arguments):
    """`blowsh crawl` with no delay and an empty cache, into `folder / "out"`."""
    command = [*COMMAND, "crawl", url, "--out-dir", str(folder / "out"), *arguments]
    return measure(command, environment(folder, BLOWSH_CRAWL_DELAY_MS=0))


def pages_in(folder):
    return sum(1 for _ in folder.rglob("*.md"))


def _children_cpu_s():
    times = psutil.Process().cpu_times()
    return times.children_user + times.children_system


def _tree_pss(pid):
    total = 0
    with suppress(psutil.Error):
        root = psutil.Process(pid)
        for process in (root, *root.children(recursive=True)):
            with suppress(psutil.Error):
                total += process.memory_full_info().pss
    return total
