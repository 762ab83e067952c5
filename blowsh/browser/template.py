"""A profile prepared to shorten Firefox's start: python -m blowsh.browser.template DIR

Only what Firefox compiles and indexes on a first start is kept. None of it is tied to a user.
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from blowsh.browser.profile import write_profile
from blowsh.browser.programs import find_firefox
from blowsh.settings import Settings

_DISCARD_PORT = 9


def prepare(template: Path) -> None:
    with tempfile.TemporaryDirectory() as home:
        profile = Path(home, "profile")
        write_profile(profile, proxy_port=_DISCARD_PORT, user_agent=None, browsh=False)
        # A screenshot is the one task after which Firefox shuts down cleanly, writing its caches.
        subprocess.run(
            [
                find_firefox(Settings()),
                "--headless",
                "--profile",
                profile,
                "--screenshot",
                "about:blank",
            ],
            cwd=home,
            env={"HOME": home, "MOZ_REMOTE_SETTINGS_DEVTOOLS": "1"},
            check=True,
            timeout=300,
        )
        shutil.copytree(profile, template, ignore=shutil.ignore_patterns("*lock"))
    for path in (template, *template.rglob("*")):
        path.chmod(0o755 if path.is_dir() else 0o644)


if __name__ == "__main__":
    prepare(Path(sys.argv[1]))
