"""Finer bounds on a crawl than its options give, for the HTTP API."""

from dataclasses import dataclass
from urllib.parse import urlsplit

from blowsh.errors import FetchError, brief

PATTERN_TIMEOUT_S = 0.05


@dataclass(frozen=True, slots=True)
class Fence:
    include: tuple[str, ...] = ()
    """Regular expressions, searched for in the path."""
    exclude: tuple[str, ...] = ()
    on_whole_url: bool = False
    subdomains: bool = False
    under_seed: bool = False
    """Only the seed's own folder, unless `include` says otherwise."""
    ignore_query: bool = False
    sitemaps: bool = True
    links: bool = True
    delay_s: float = 0

    def check_patterns(self) -> None:
        self.admits("https://example.com/")
        self._matches(self.include, "")

    def admits(self, url: str) -> bool:
        target = url if self.on_whole_url else urlsplit(url).path
        if self._matches(self.exclude, target):
            return False
        return not self.include or self._matches(self.include, target)

    @staticmethod
    def _matches(patterns: tuple[str, ...], target: str) -> bool:
        found = False
        for pattern in patterns:
            import regex

            try:
                found |= regex.search(pattern, target, timeout=PATTERN_TIMEOUT_S) is not None
            except (regex.error, TimeoutError, RecursionError) as error:
                cause = f"the path pattern `{brief(pattern)}` is not usable ({error})"
                hint = "Give a simple regular expression, such as ^/docs/"
                raise FetchError("invalid_argument", cause, hint) from error
        return found


NO_FENCE = Fence()
