"""Several pages in one call."""

import asyncio
from dataclasses import dataclass

from blowsh.content.views.fitting import fair_share
from blowsh.deadline import Deadline
from blowsh.errors import FetchError, brief, unexpected
from blowsh.fetch.fetching import Fetcher, FetchResult, Prepared
from blowsh.fetch.options import BatchOptions, FetchOptions


@dataclass(frozen=True, slots=True)
class BatchItem:
    url: str
    """As it was given."""
    result: FetchResult | None = None
    error: FetchError | None = None


async def fetch_batch(
    fetcher: Fetcher, options: BatchOptions, deadline: Deadline, shared_chars: int | None
) -> list[BatchItem]:
    """In input order. Without `max_chars`, the pages divide `shared_chars` between them."""
    common = options.model_dump(exclude={"urls", "deadline_ms"}, exclude_unset=True)

    async def prepare(url: str) -> Prepared | FetchError:
        try:
            async with (own := deadline.with_time_to_reply()).enforced():
                return await fetcher.prepare(FetchOptions.parse({"url": url, **common}), own)
        except FetchError as error:
            return error
        except Exception as error:  # noqa: BLE001
            return unexpected(error)

    outcomes = await asyncio.gather(*map(prepare, options.urls))
    sizes = [o.total_chars for o in outcomes if isinstance(o, Prepared)]
    limit = options.max_chars or (fair_share(sizes, shared_chars) if shared_chars else None)
    return [
        BatchItem(brief(url, 2000), error=outcome)
        if isinstance(outcome, FetchError)
        else BatchItem(brief(url, 2000), outcome.result(limit))
        for url, outcome in zip(options.urls, outcomes, strict=True)
    ]
