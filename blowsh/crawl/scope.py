"""Which addresses belong to a crawl."""

import re
from fnmatch import fnmatchcase
from urllib.parse import unquote, urlsplit

from blowsh.crawl.fence import Fence
from blowsh.crawl.options import CrawlOptions
from blowsh.net.canonical import site_of

_ASSET = re.compile(
    r"\.(?:png|jpe?g|gif|webp|avif|svg|ico|bmp|tiff?|heic|css|m?js|(?:css|js)\.map|wasm|woff2?|ttf|otf|eot"
    r"|mp[34]|m4[av]|mov|avi|mkv|webm|ogg|wav|flac|zip|t?gz|bz2|xz|zst|7z|rar|tar|epub|iso|dmg|exe"
    r"|msi|deb|rpm|apk|whl|jar|bin|ics|rss|atom|xml|webmanifest|pptx?|inv)$",
    re.IGNORECASE,
)
# Names of projects, not of files.
_LOOKS_LIKE_ASSET = re.compile(r"/(?:wiki|tags?|topics?|packages?)/[^/]+\.js$", re.IGNORECASE)
_ENDS_IN_DATE = re.compile(
    r"[/=_-](?:19|[2-9]\d)\d\d(?:[/-]\d\d?|(?:0[1-9]|1[0-2])(?:[0-3]\d)?)(?:[/-]\d\d?)?(?:\.\w+)?/?(?:$|[&?])"
    r"|[?&]\w*(?:date|month|year|week|day)=-?\d|calendar\b.*[/=]-?\d",
    re.IGNORECASE,
)
OUTSIDE = "outside the paths asked for"
_REPEATED_PATH = re.compile(r"((?:/[^/]+){1,3})\1\1(?=/|$)")


class Scope:
    def __init__(self, seed: str, options: CrawlOptions, fence: Fence) -> None:
        parts = urlsplit(seed)
        self._options = options
        self._fence = fence
        self._site = site_of(parts.netloc)
        folder, _, name = parts.path.rpartition("/")
        self._own_folder = f"{folder}/" if "." in name or not name else f"{parts.path}/"
        self._parent_folder = f"{folder}/"

    def is_on_site(self, url: str) -> bool:
        site = site_of(urlsplit(url).netloc)
        return site == self._site or (self._fence.subdomains and site.endswith(f".{self._site}"))

    def excludes(self, url: str, *, was_read: bool = False) -> str | None:
        """The reason why `url` is no part of the crawl, if it is not."""
        if self._options.same_host and not self.is_on_site(url):
            return "another host"
        parts = urlsplit(url)
        if not was_read and _ASSET.search(parts.path) and not _LOOKS_LIKE_ASSET.search(parts.path):
            return "not a page"
        path = unquote(parts.path)
        targets = (path, f"{path}?{parts.query}", url)
        include, exclude = self._options.include_paths, self._options.exclude_paths
        if _matches_any(targets, exclude) or (include and not _matches_any(targets, include)):
            return OUTSIDE
        is_confined = self._fence.under_seed and not self._fence.include
        if not self._fence.admits(url) or (is_confined and 0 <= self.nearness(url) < 1):
            return OUTSIDE
        return None

    def is_on_the_way(self, url: str) -> bool:
        """Whether `url` is a folder between the seed and the paths asked for."""
        folder = re.sub(r"(?:/index\.\w+|/)?$", "/", unquote(urlsplit(url).path), count=1)
        wanted = (f"/{glob.lstrip('/')}" for glob in self._options.include_paths)
        return self.nearness(url) == 1 and any(glob.startswith(folder) for glob in wanted)

    def nearness(self, url: str) -> float:
        """1 under the seed, 0.5 beside it, 0 elsewhere on its site, -1 on another."""
        if not self.is_on_site(url):
            return -1
        path = urlsplit(url).path + "/"
        return (
            1 if path.startswith(self._own_folder) else 0.5 * path.startswith(self._parent_folder)
        )


def is_dated(url: str) -> bool:
    """Whether a date is all that names the page, as in a calendar."""
    return bool(_ENDS_IN_DATE.search("/" + url.split("/", 3)[3]))


def has_repeating_path(url: str) -> bool:
    """What a relative link makes of itself on a site that answers every path."""
    return bool(_REPEATED_PATH.search(urlsplit(url).path))


def _matches_any(targets: tuple[str, ...], globs: list[str]) -> bool:
    """`/docs`, `docs/*` and `/docs/**` all mean the folder and everything in it."""
    for glob in globs:
        rooted = glob if glob.startswith(("/", "*", "http")) else f"/{glob}"
        pattern = rooted.replace("**/", "*")
        folder = re.sub(r"/\**$", "", pattern)
        if any(fnmatchcase(t, p) for t in targets for p in (pattern, folder, f"{folder}/*")):
            return True
    return False
