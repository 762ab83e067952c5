"""Several ranked lists as one: reciprocal rank, with a reward for agreement."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field

from blowsh.errors import FetchError, brief
from blowsh.net import urls
from blowsh.net.canonical import canonical, site_of, without_noise
from blowsh.search.asking import Inquiry
from blowsh.search.engine import Hit, Query

# Lower than the usual 60, which suits lists of hundreds: in a list of ten, rank should matter.
RANK_DAMPING = 20
AGREEMENT_REWARD = 0.25
# What a variant of the query adds when an index has already voted for the page.
FURTHER_WORDING_SHARE = 0.3
LEADING_RESULTS_PER_SITE = 3
TITLE_CHARS, SNIPPET_CHARS, URL_CHARS = 200, 400, 2000


@dataclass(frozen=True, slots=True)
class SearchHit:
    title: str
    url: str
    snippet: str
    engines: tuple[str, ...]
    fetched_at: int
    """UTC epoch milliseconds."""


@dataclass
class _Candidate:
    host: str
    sightings: list[tuple[Hit, Inquiry]] = field(default_factory=list)
    votes: dict[str, dict[str, float]] = field(default_factory=dict)
    """By index, then by wording of the query."""

    @property
    def score(self) -> float:
        total = sum(
            max(votes.values()) * (1 - FURTHER_WORDING_SHARE)
            + sum(votes.values()) * FURTHER_WORDING_SHARE
            for votes in self.votes.values()
        )
        return round(total * (1 + AGREEMENT_REWARD * (len(self.votes) - 1)), 12)


def fuse(
    inquiries: Iterable[Inquiry], weights: Mapping[str, float], may_fill: Callable[[str], bool]
) -> list[SearchHit]:
    """The same answers give the same order, whichever arrived first.

    `weights` are by engine name. `may_fill` says whether a host was asked for.
    """
    candidates: dict[str, _Candidate] = {}
    for inquiry in inquiries:
        engine, wording = inquiry.engine, inquiry.query.text
        for rank, (hit, url) in enumerate(admitted(inquiry), 1):
            candidate = candidates.setdefault(canonical(url), _Candidate(urls.endpoint(url)[0]))
            candidate.sightings.append((hit, inquiry))
            vote = weights.get(engine.name, 1) / (RANK_DAMPING + rank)
            for index in hit.indexes or (engine.index,):
                votes = candidate.votes.setdefault(index, {})
                votes[wording] = max(vote, votes.get(wording, 0))
    leading: list[SearchHit] = []
    trailing: list[SearchHit] = []
    per_site: Counter[str] = Counter()
    for _, candidate in sorted(candidates.items(), key=lambda item: (-item[1].score, item[0])):
        per_site[site := site_of(candidate.host)] += 1
        crowding = per_site[site] > LEADING_RESULTS_PER_SITE and not may_fill(candidate.host)
        (trailing if crowding else leading).append(_merged(candidate))
    return leading + trailing


def admitted(inquiry: Inquiry) -> list[tuple[Hit, str]]:
    """The hits that may be returned, each with its normalised address."""
    kept = []
    for hit in inquiry.hits:
        try:
            url = urls.normalise(hit.url)
        except FetchError:
            continue
        if len(hit.url) <= URL_CHARS and _passes_filters(urls.endpoint(url)[0], inquiry.query):
            kept.append((hit, url))
    return kept


def _passes_filters(host: str, query: Query) -> bool:
    """Engines have been seen to ignore `site:`."""
    if any(urls.is_within(host, domain) for domain in query.exclude_domains):
        return False
    wanted = query.include_domains
    return not wanted or any(urls.is_within(host, domain) for domain in wanted)


def _merged(candidate: _Candidate) -> SearchHit:
    hits = [hit for hit, _ in candidate.sightings]
    given = Counter(hit.url for hit in hits)
    # Always an address that an engine gave: secure, free of tracking, and then the commonest.
    url = min(given, key=lambda u: (not u.startswith("https"), u != without_noise(u), -given[u], u))
    titles = Counter(hit.title for hit in hits)
    title = max(titles, key=lambda text: (not text.endswith(("…", "...")), titles[text], len(text)))
    return SearchHit(
        title=brief(title, TITLE_CHARS),
        url=url,
        snippet=brief(max((hit.snippet for hit in hits), key=len), SNIPPET_CHARS),
        engines=tuple(sorted({inquiry.engine.name for _, inquiry in candidate.sightings})),
        fetched_at=round(max(inquiry.fetched_at for _, inquiry in candidate.sightings) * 1000),
    )
