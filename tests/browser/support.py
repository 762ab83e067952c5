"""Choosing a renderer, and watching the processes of a server that a test started."""

import os
import shutil
import threading
import time
from contextlib import suppress

import anyio
import psutil
import pytest

from tests.support.site import app

PATIENCE_S = 40
WORDS = "Words that only a script puts on the page."
FIREFOX = os.environ.get("BROWSH_FIREFOX_PATH") or shutil.which("firefox-esr") or "firefox"
STAND_IN = "Firefox stood in for Browsh: "

# Browsh's ports are fixed, so whatever uses them runs in one worker, one module after another.
browsh_ports = pytest.mark.xdist_group("browsh")
needs_browsh = pytest.mark.skipif(
    not os.environ.get("BROWSH_PATH"), reason="set BROWSH_PATH to test against a real Browsh"
)


def renderers(group):
    """Both, as parameters. `group` keeps the tests that share a Firefox in one worker."""
    return [
        pytest.param("firefox", marks=pytest.mark.xdist_group(group)),
        pytest.param("browsh", marks=[needs_browsh, browsh_ports]),
    ]


def using(renderer):
    path = os.environ["BROWSH_PATH"] if renderer == "browsh" else None
    return {"BLOWSH_RENDERER": renderer, "BROWSH_PATH": path}


def show(text=WORDS):
    return f"root.innerHTML = '<h1>App</h1><p>{text}</p>';"


def shell(site, path="/app"):
    return site.page(path, app(show()))


def content(answer):
    """The text of a reply that succeeded with nothing to remark."""
    assert not answer.is_error, answer.text
    assert answer.notices == [], answer.notices
    return answer.text


class HeldPage:
    """A page that stays in the middle of its render until `release`."""

    def __init__(self, site, path="/held"):
        self._released = threading.Event()
        self.release = self._released.set
        self.visits = 0
        self._site = site
        self.url = site.route(path, self._answer)

    def _answer(self, exchange):
        self.visits += 1
        while not (self._released.wait(0.05) or self._site.closed.is_set()):
            pass
        exchange.reply(app(show()))


async def until(condition):
    ends_at = time.monotonic() + PATIENCE_S
    while not (result := condition()):
        assert time.monotonic() < ends_at, "the condition never came true"
        await anyio.sleep(0.05)
    return result


def running(processes):
    alive = []
    for process in processes:
        with suppress(psutil.Error):
            if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                alive.append(process)
    return alive


def server_in(folder):
    """The child of this test run that was given `folder` as its home."""
    for child in psutil.Process().children():
        with suppress(psutil.Error):
            if child.environ().get("HOME") == str(folder):
                return child
    raise AssertionError(f"no server lives in {folder}")


def _child_with(server, argument):
    for child in running(server.children()):
        with suppress(psutil.Error):
            if argument in child.cmdline():
                return child
    return None


def firefox_of(server):
    return _child_with(server, "--headless")


def browsh_of(server):
    return _child_with(server, "--http-server-mode")
