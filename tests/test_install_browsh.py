import hashlib
import runpy
from pathlib import Path

import pytest

INSTALLER = runpy.run_path(str(Path(__file__).parents[1] / "docker" / "install_browsh.py"))


def test_a_release_is_taken_only_with_the_right_sum(site):
    site.page("/v1.8.0/browsh_1.8.0_linux_amd64", b"a program")
    download = INSTALLER["download"]
    assert download(site.origin, "amd64", hashlib.sha256(b"a program").hexdigest()) == b"a program"
    with pytest.raises(SystemExit, match="has sha256"):
        download(site.origin, "amd64", hashlib.sha256(b"another").hexdigest())
