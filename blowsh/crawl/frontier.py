"""The pages still to be read, best first."""

import heapq
from dataclasses import dataclass, replace
from itertools import zip_longest
from operator import mul
from typing import Literal

from blowsh.content.terms import is_common
from blowsh.crawl.fence import Fence
from blowsh.crawl.leads import Lead, focus_terms
from blowsh.crawl.options import CrawlOptions
from blowsh.crawl.scope import OUTSIDE, Scope, has_repeating_path, is_dated
from blowsh.crawl.state import CrawlState, Entry
from blowsh.net.robots import Rules

MAX_QUEUED = 200_000
MAX_IDLE_STEPS = 2
MAX_VARIANTS_OF_A_PATH = 50
# Against a relevance that runs from 0 to 1.
NEARNESS_WEIGHT = 0.1
DEPTH_WEIGHT = 0.001
INHERITED_WEIGHT = 0.03
# Until an address matches about this well, a page that lists others is the likelier way to one.
HUB_WEIGHT = 0.35
# Each such page that has been read makes it less likely that another will tell more.
HUB_DECAY = 0.8
MAX_HUB_DECAYS = 10
COMMON_WORD_SHARE = 0.5
ROBOTS, DUPLICATE = "robots.txt", "duplicate of"
_ENDLESS, _VARIANTS = "looks like an endless calendar or loop", "too many variants of one address"

Worth = Literal["ample", "thin", "duplicate"]
"""What the page that holds a link had to say."""


@dataclass(frozen=True, slots=True)
class Skip:
    url: str
    reason: str

    @property
    def is_by_choice(self) -> bool:
        """Whether the crawl did not want the page, as opposed to could not have it."""
        return self.reason.startswith((DUPLICATE, OUTSIDE, _ENDLESS, _VARIANTS))


@dataclass(frozen=True, slots=True)
class _Weights:
    """Made from the state alone, so that a resumed crawl ranks as an unbroken one does."""

    terms: list[float]
    hub: float


class Frontier:
    def __init__(
        self, state: CrawlState, options: CrawlOptions, rules: Rules | None, fence: Fence
    ) -> None:
        self.scope = Scope(state.seed, options, fence)
        self._ignores_query = fence.ignore_query
        self.skipped: list[Skip] = []
        self._state = state
        self._options = options
        self._rules = rules
        self._terms = focus_terms(options.focus or "")
        self._weights = self._current_weights()
        self._heap = self._ranked()

    def offer(self, lead: Lead, parent: Entry | None, *, worth: Worth = "ample") -> None:
        """`parent` is None for an address from a sitemap, which is one link from the seed."""
        state = self._state
        if self._ignores_query:
            lead = replace(lead, url=lead.url.partition("?")[0], key=lead.key.partition("?")[0])
        if lead.key in state.settled:
            return
        depth = parent.depth + 1 if parent else 1
        if queued := state.queue.get(lead.key):
            if depth < queued.depth or lead.clues or lead.inherited or lead.hub:
                self._promote(lead, queued, min(queued.depth, depth))
            return
        if self.scope.excludes(lead.url) and not (parent and self.scope.is_on_the_way(lead.url)):
            return
        if depth > self._options.max_depth:
            if len(state.too_deep) < MAX_QUEUED:
                state.too_deep.add(lead.key)
            return
        is_calendar = parent and worth == "thin" and is_dated(parent.url) and is_dated(lead.url)
        is_idle = worth == "duplicate" or is_calendar
        idle_steps = parent.idle_steps + 1 if parent and is_idle else 0
        if reason := self._objection(lead, idle_steps, is_linked=parent is not None):
            self.skip(lead.key, lead.url, reason)
            return
        state.admitted += 1
        state.too_deep.discard(lead.key)
        entry = Entry(lead.url, depth, self._priority(lead, depth), state.admitted, idle_steps)
        self._add_clues(entry, lead)
        self.put(lead.key, entry)

    def put(self, key: str, entry: Entry) -> None:
        self._state.queue[key] = entry
        heapq.heappush(self._heap, self._rank(key, entry))

    def best(self, count: int) -> list[str]:
        """The keys of the next pages, which stay queued until they are settled."""
        if (weights := self._current_weights()) != self._weights:
            self._weights = weights
            self._heap = self._ranked()
        found: list[tuple[int, float, int, str]] = []
        while self._heap and len(found) < count:
            rank = heapq.heappop(self._heap)
            entry = self._state.queue.get(rank[-1])
            if entry and self._rank(rank[-1], entry) == rank and rank not in found[-1:]:
                found.append(rank)
        for rank in found:
            heapq.heappush(self._heap, rank)
        return [rank[-1] for rank in found]

    def settle(self, key: str) -> None:
        if (entry := self._state.queue.pop(key, None)) and entry.hub:
            self._state.hubs_settled += 1
        self._state.too_deep.discard(key)
        self._state.settled.add(key)

    def skip(self, key: str, url: str, reason: str) -> None:
        self.settle(key)
        self.skipped.append(Skip(url, reason))

    def _objection(self, lead: Lead, idle_steps: int, *, is_linked: bool) -> str | None:
        if self._rules and self.scope.is_on_site(lead.url) and not self._rules.allows(lead.url):
            return ROBOTS
        if len(self._state.queue) >= MAX_QUEUED:
            return "the queue is full"
        if not is_linked:
            return None
        if idle_steps > MAX_IDLE_STEPS or has_repeating_path(lead.url):
            return _ENDLESS
        path, _, query = lead.key.partition("?")
        if query.count("&") >= 2:
            variants = self._state.variants[path] = self._state.variants.get(path, 0) + 1
            if variants > MAX_VARIANTS_OF_A_PATH:
                return _VARIANTS
        return None

    def _priority(self, lead: Lead, depth: int) -> float:
        """The part of a rank that does not change with what the crawl learns."""
        return (
            NEARNESS_WEIGHT * self.scope.nearness(lead.url)
            + INHERITED_WEIGHT * lead.inherited
            - DEPTH_WEIGHT * depth
        )

    def _promote(self, lead: Lead, entry: Entry, depth: int) -> None:
        before = self._rank(lead.key, entry)
        entry.depth = depth
        entry.priority = max(entry.priority, self._priority(lead, depth))
        self._add_clues(entry, lead)
        if self._rank(lead.key, entry) != before:
            self.put(lead.key, entry)

    def _add_clues(self, entry: Entry, lead: Lead) -> None:
        """The strongest clue counts and not the sum, since a site's menus repeat on every page."""
        if entry.depth < self._options.max_depth:
            entry.hub = max(entry.hub, lead.hub)
        pairs = list(zip_longest(entry.clues, lead.clues, fillvalue=0.0))
        for term, (old, new) in enumerate(pairs):
            if new and not old:
                self._state.term_spread[term] = self._state.term_spread.get(term, 0) + 1
        entry.clues = tuple(map(max, pairs))

    def _current_weights(self) -> _Weights:
        """A rare term counts for more. They move in steps, as each change reorders the queue."""
        weights = [
            (COMMON_WORD_SHARE if is_common(term) else 1)
            / max(2, self._state.term_spread.get(position, 0).bit_length())
            for position, term in enumerate(self._terms)
        ]
        hub = HUB_WEIGHT * HUB_DECAY ** min(self._state.hubs_settled, MAX_HUB_DECAYS)
        return _Weights([weight / sum(weights) for weight in weights], hub)

    def _ranked(self) -> list[tuple[int, float, int, str]]:
        return sorted(self._rank(key, entry) for key, entry in self._state.queue.items())

    def _rank(self, key: str, entry: Entry) -> tuple[int, float, int, str]:
        relevance = sum(map(mul, entry.clues, self._weights.terms)) + entry.hub * self._weights.hub
        return entry.throttles, -entry.priority - relevance, entry.order, key
