"""Addresses worth considering, and how promising each looks. Runs in a worker."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from urllib.parse import unquote, urlsplit

from blowsh.content.document import Link
from blowsh.content.terms import query_terms, terms
from blowsh.errors import FetchError
from blowsh.net import urls
from blowsh.net.canonical import canonical, without_noise

MAX_URL_CHARS = 2000
# What a term is worth where only the page that links to an address has it.
LINKING_PAGE_SHARE = 0.15


@dataclass(frozen=True, slots=True)
class Lead:
    url: str
    key: str
    relevance: float
    """From 0 to about 1; always 0 without a focus."""


def leads_from(links: Iterable[Link], focus: str | None, page_relevance: float = 0) -> list[Lead]:
    """One lead for each page, however many links and spellings point at it."""
    addresses: dict[str, str] = {}
    labels: dict[str, list[str]] = {}
    for link in links:
        is_route = "#/" in link.url or "#!" in link.url
        if identity := _identify(link.url if is_route else urls.without_fragment(link.url)):
            url, key = identity
            addresses.setdefault(key, url)
            labels.setdefault(key, []).append(link.text)
    relevance = _relevance(addresses, labels, focus) if focus else {}
    inherited = LINKING_PAGE_SHARE * page_relevance
    return [Lead(url, key, relevance.get(key, 0) + inherited) for key, url in addresses.items()]


def coverage(text: str, focus: str) -> float:
    """The share of the focus's terms that `text` has."""
    wanted = set(query_terms(focus))
    return len(wanted.intersection(terms(text))) / len(wanted) if wanted else 0


def _relevance(
    addresses: dict[str, str], labels: dict[str, list[str]], focus: str
) -> dict[str, float]:
    """The share of the focus in an address and its best label; a rare term counts for more."""
    wanted = set(query_terms(focus))
    found = {}
    for key, url in addresses.items():
        in_address = wanted.intersection(terms(unquote(url.split("/", 3)[3])))
        in_labels = (wanted.intersection(terms(label)) for label in labels[key])
        found[key] = in_address | max(in_labels, key=len)
    spread = Counter(term for matched in found.values() for term in matched)
    weights = {term: 1 / (1 + math.log1p(spread[term]) / 2) for term in wanted}
    # Sorted, so that the sum is the same in every process.
    return {
        key: sum(weights[t] for t in sorted(matched)) / len(wanted)
        for key, matched in found.items()
        if matched
    }


@lru_cache(maxsize=8192)  # A site's menus repeat on every page.
def _identify(address: str) -> tuple[str, str] | None:
    try:
        url = urls.normalise(address)
    except FetchError:
        return None
    if len(url) > MAX_URL_CHARS:
        return None
    key = canonical(url)
    route = urlsplit(key).fragment
    return without_noise(url) + (f"#{route}" if route else ""), key
