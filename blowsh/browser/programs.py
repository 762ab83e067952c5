"""Finding Firefox and Browsh."""

import shutil
from pathlib import Path

from blowsh.errors import FetchError
from blowsh.settings import Settings

_FIREFOX_NAMES = ("firefox-esr", "firefox", "/Applications/Firefox.app/Contents/MacOS/firefox")


def find_firefox(settings: Settings) -> Path:
    found = _find(settings.browsh_firefox_path, _FIREFOX_NAMES)
    if found is None:
        raise _missing(
            "Firefox",
            "BROWSH_FIREFOX_PATH",
            settings.browsh_firefox_path,
            "Install it (Debian: apt-get install firefox-esr fonts-liberation)",
        )
    return found


def find_browsh(settings: Settings) -> Path:
    found = _find(settings.browsh_path, ("browsh",))
    if found is None:
        raise _missing("Browsh", "BROWSH_PATH", settings.browsh_path, "Install it from brow.sh")
    return found


def may_use_browsh(settings: Settings) -> bool:
    if settings.blowsh_renderer == "firefox":
        return False
    return _find(settings.browsh_path, ("browsh",)) is not None


def _find(configured: Path | None, names: tuple[str, ...]) -> Path | None:
    candidates = (str(configured),) if configured else names
    return next((Path(path).absolute() for path in map(shutil.which, candidates) if path), None)


def _missing(program: str, setting: str, configured: Path | None, install: str) -> FetchError:
    where = f"at {configured} ({setting})" if configured else "on PATH"
    return FetchError(
        "browser_unavailable",
        f"{program} was not found {where}",
        f"{install} or set {setting}. Pages that need no script still work with tier=1",
    )
