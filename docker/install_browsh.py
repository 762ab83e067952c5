"""Put Browsh and its licence notice under a prefix: install_browsh.py release|local|none PREFIX"""

import hashlib
import platform
import shutil
import sys
import urllib.request
from pathlib import Path

RELEASES = "https://github.com/browsh-org/browsh/releases/download"
# Later tags have no binaries. The sums are those in browsh-org/homebrew-browsh.
VERSION = "1.8.0"
BUILDS = {
    "x86_64": ("amd64", "30a6b4e5220be088bce9b2416164eed7d3d8de76741e6a71d24a35b2fe6f1ae7"),
    "aarch64": ("arm64", "e5e3ed418e0930d0ec12394894269983f6e6da80ff60d03909e2e5c307971a99"),
}
HERE = Path(__file__).parent


def download(releases: str, architecture: str, sha256: str) -> bytes:
    url = f"{releases}/v{VERSION}/browsh_{VERSION}_linux_{architecture}"
    with urllib.request.urlopen(url, timeout=120) as response:
        binary: bytes = response.read()
    if (found := hashlib.sha256(binary).hexdigest()) != sha256:
        sys.exit(f"{url} has sha256 {found}, not {sha256}")
    return binary


def install(source: str, prefix: Path) -> None:
    (prefix / "bin").mkdir(parents=True)
    if source == "none":
        return
    if source == "local":
        binary = (HERE / "browsh.local").read_bytes()
    elif source == "release":
        binary = download(RELEASES, *BUILDS[platform.machine()])
    else:
        sys.exit(f"BROWSH must be release, local or none, not {source!r}")
    (prefix / "bin/browsh").write_bytes(binary)
    (prefix / "bin/browsh").chmod(0o755)
    (prefix / "share/doc/browsh").mkdir(parents=True)
    shutil.copyfile(HERE / "BROWSH-NOTICE", prefix / "share/doc/browsh/NOTICE")


if __name__ == "__main__":
    install(sys.argv[1], Path(sys.argv[2]))
