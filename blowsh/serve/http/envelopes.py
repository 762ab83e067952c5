"""Replies and failures as JSON."""

from typing import Any

from starlette.responses import Response

from blowsh.errors import Code, FetchError
from blowsh.serve.replies import compact_json, valid_unicode

Body = dict[str, Any]

RETRY_AFTER_S = 2
# A page's own failure is 422, since Firecrawl's clients repeat a request that gets 502.
_PAGE_FAILED = 422
_STATUSES: dict[Code, int] = {
    "invalid_argument": 400,
    "invalid_url": 400,
    "unauthorized": 401,
    "forbidden": 403,
    "blocked_address": 403,
    "blocked_host": 403,
    "robots_disallowed": 403,
    "unknown_job": 404,
    "timeout": 408,
    "too_large": 413,
    "busy": 429,
    "internal_error": 500,
    "browser_failed": 500,
    "browser_unavailable": 503,
    "store_unavailable": 503,
}


def success(body: Body) -> Response:
    return _json({"success": True, **{k: v for k, v in body.items() if v is not None}}, 200, {})


def failure(error: FetchError, status: int | None = None) -> Response:
    headers = {
        "unauthorized": {"www-authenticate": "Bearer"},
        "busy": {"retry-after": str(RETRY_AFTER_S)},
    }.get(error.code, {})
    body = {"success": False, "error": str(error), "code": error.code, "retryable": error.retryable}
    body |= {"statusCode": error.status} if error.status else {}
    return _json(body, status or _STATUSES.get(error.code, _PAGE_FAILED), headers)


def warning(*notices: str) -> str | None:
    return "; ".join(dict.fromkeys(filter(None, notices))) or None


def _json(body: Body, status: int, headers: dict[str, str]) -> Response:
    return Response(valid_unicode(compact_json(body)), status, headers, "application/json")
