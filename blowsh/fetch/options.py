"""The arguments of a fetch. The descriptions are what a model and `--help` show."""

from typing import Annotated, Literal

from pydantic import Field

from blowsh.arguments import Arguments
from blowsh.settings import MAX_WINDOW_CHARS

Tier = Literal["auto", "1", "2"]

Url = Annotated[str, Field(description="http(s) address")]
TierOption = Annotated[
    Tier,
    Field(description="auto (default): HTTP, then a browser if needed. 1: HTTP only. 2: browser"),
]
Selector = Annotated[
    str | None,
    Field(max_length=1000, description="CSS; these elements whole instead of the main content"),
]
WaitMs = Annotated[
    int,
    Field(ge=0, le=30_000, description="Wait up to this long for selector, or for late changes"),
]
DeadlineMs = Annotated[
    int | None, Field(ge=100, le=600_000, description="Time budget; default 50000")
]


class FetchOptions(Arguments):
    url: Url
    type: Literal["markdown", "plain", "html"] = Field(
        "markdown", description="markdown (default): main content. plain, html: the whole page"
    )
    tier: TierOption = "auto"
    selector: Selector = None
    max_chars: int | None = Field(
        None, ge=100, le=MAX_WINDOW_CHARS, description="Most characters to return; default 20000"
    )
    offset: int = Field(0, ge=0, description="Where to continue a cut reply")
    wait_ms: WaitMs = 0
    deadline_ms: DeadlineMs = None
    links: bool = Field(True, description="false drops link targets; default true")
    media: bool = Field(True, description="false drops images; default true")
