"""The pages still to be read, best first."""

import heapq
from dataclasses import dataclass

from blowsh.crawl.leads import Lead
from blowsh.crawl.options import CrawlOptions
from blowsh.crawl.scope import Scope, has_repeating_path, is_dated
from blowsh.crawl.state import CrawlState, Entry
from blowsh.net.robots import Rules

MAX_QUEUED = 200_000
MAX_IDLE_STEPS = 2
MAX_VARIANTS_OF_A_PATH = 50
# Against a relevance that runs from 0 to 1.
NEARNESS_WEIGHT = 0.1
DEPTH_WEIGHT = 0.001
# With a focus and no clue, a folder's index is the likeliest way to one.
INDEX_WEIGHT = 0.02


@dataclass(frozen=True, slots=True)
class Skip:
    url: str
    reason: str


class Frontier:
    def __init__(self, state: CrawlState, options: CrawlOptions, rules: Rules | None) -> None:
        self.scope = Scope(state.seed, options)
        self.skipped: list[Skip] = []
        self._state = state
        self._options = options
        self._rules = rules
        self._heap = [_rank(key, entry) for key, entry in state.queue.items()]
        heapq.heapify(self._heap)

    def offer(self, lead: Lead, parent: Entry | None, *, from_duplicate: bool = False) -> None:
        """`parent` is None for an address from a sitemap, which is one link from the seed."""
        state = self._state
        if lead.key in state.settled:
            return
        depth = parent.depth + 1 if parent else 1
        if queued := state.queue.get(lead.key):
            if depth < queued.depth or lead.relevance:
                queued.depth = min(queued.depth, depth)
                self._promote(lead.key, queued, self._priority(lead, queued.depth))
            return
        if self.scope.excludes(lead.url):
            return
        if depth > self._options.max_depth:
            if len(state.too_deep) < MAX_QUEUED:
                state.too_deep.add(lead.key)
            return
        is_idle = parent and (from_duplicate or (is_dated(parent.url) and is_dated(lead.url)))
        idle_steps = parent.idle_steps + 1 if parent and is_idle else 0
        if reason := self._objection(lead, idle_steps, is_linked=parent is not None):
            self.skip(lead.key, lead.url, reason)
            return
        state.admitted += 1
        state.too_deep.discard(lead.key)
        self.put(
            lead.key,
            Entry(lead.url, depth, self._priority(lead, depth), state.admitted, idle_steps),
        )

    def put(self, key: str, entry: Entry) -> None:
        self._state.queue[key] = entry
        heapq.heappush(self._heap, _rank(key, entry))

    def best(self, count: int) -> list[str]:
        """The keys of the next pages, which stay queued until they are settled."""
        found: list[tuple[int, float, int, str]] = []
        while self._heap and len(found) < count:
            rank = heapq.heappop(self._heap)
            entry = self._state.queue.get(rank[-1])
            if entry and _rank(rank[-1], entry) == rank and rank not in found[-1:]:
                found.append(rank)
        for rank in found:
            heapq.heappush(self._heap, rank)
        return [rank[-1] for rank in found]

    def settle(self, key: str) -> None:
        self._state.queue.pop(key, None)
        self._state.too_deep.discard(key)
        self._state.settled.add(key)

    def skip(self, key: str, url: str, reason: str) -> None:
        self.settle(key)
        self.skipped.append(Skip(url, reason))

    def _objection(self, lead: Lead, idle_steps: int, *, is_linked: bool) -> str | None:
        if self._rules and self.scope.is_on_site(lead.url) and not self._rules.allows(lead.url):
            return "robots.txt"
        if len(self._state.queue) >= MAX_QUEUED:
            return "the queue is full"
        if not is_linked:
            return None
        if idle_steps > MAX_IDLE_STEPS or has_repeating_path(lead.url):
            return "looks like an endless calendar or loop"
        path, _, query = lead.key.partition("?")
        if query.count("&") >= 2:
            variants = self._state.variants[path] = self._state.variants.get(path, 0) + 1
            if variants > MAX_VARIANTS_OF_A_PATH:
                return "too many variants of one address"
        return None

    def _priority(self, lead: Lead, depth: int) -> float:
        is_index = bool(self._options.focus) and lead.url.endswith(("/", "/index.html"))
        nearness = NEARNESS_WEIGHT * self.scope.nearness(lead.url)
        return lead.relevance + nearness + INDEX_WEIGHT * is_index - DEPTH_WEIGHT * depth

    def _promote(self, key: str, entry: Entry, priority: float) -> None:
        if priority > entry.priority:
            entry.priority = priority
            self.put(key, entry)


def _rank(key: str, entry: Entry) -> tuple[int, float, int, str]:
    return entry.throttles, -entry.priority, entry.order, key
