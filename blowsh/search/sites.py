"""The `site:` operators of a query as domain filters, so that they are checked on the results."""

import re
from dataclasses import replace

from blowsh.search.engine import Query

_TERM = r"site:[^\s()]+"
_CHOICE = rf"{_TERM}(?:\s+(?:OR|\|)\s+{_TERM})*"
_OPERATORS = re.compile(rf"(?<!\S)(?:-{_TERM}|\(\s*{_CHOICE}\s*\)|{_CHOICE})", re.I)
_PARTS = re.compile(r"site:(?:\w+://)?(?:\*?\.|www\.)?([\w.-]*\w)(?::\d+)?(/[^\s()]+)?", re.I)


def with_site_filters(query: Query) -> Query:
    """An operator with a path stays in the text, for the engines to apply."""
    included, excluded = list(query.include_domains), list(query.exclude_domains)

    def take(operators: re.Match[str]) -> str:
        parts = _PARTS.findall(operators[0])
        if operators[0].startswith("-"):
            # Leaving out one folder must not leave out its whole site.
            excluded.extend(_ascii(host) for host, path in parts if not path)
        else:
            included.extend(_ascii(host) for host, _ in parts)
        return operators[0] if not parts or any(path for _, path in parts) else ""

    rest = " ".join(_OPERATORS.sub(take, query.text).split())
    return replace(
        query,
        text=rest or query.text,
        include_domains=tuple(dict.fromkeys(included)),
        exclude_domains=tuple(dict.fromkeys(excluded)),
    )


def names_sites(query: Query) -> bool:
    """Whether the text already has a `site:` operator for each included domain."""
    return set(query.include_domains) <= set(with_site_filters(Query(query.text)).include_domains)


def _ascii(host: str) -> str:
    try:
        return host.lower().encode("idna").decode()
    except UnicodeError:
        return host.lower()
