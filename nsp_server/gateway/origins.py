"""Keeps web pages out. Any page can make a browser call loopback, or point its own DNS name there."""

import re
from functools import lru_cache

from aiohttp import hdrs, web

from nsp_client.home import is_loopback
from nsp_server.model.errors import Code, NspError

_AUTHORITY = re.compile(r"(\[[0-9a-f:.]+\]|[a-z0-9._-]+)(?::[0-9]{1,5})?")


def check(request: web.Request, allowed_hosts: frozenset[str]) -> None:
    headers = request.headers
    host = headers.get(hdrs.HOST, "").lower()
    if not _is_ours(host, allowed_hosts):
        raise NspError(
            Code.FORBIDDEN,
            f"The Host header, `{host[:80]}`, is not this daemon's. Use 127.0.0.1, or add the name to `allowed_hosts`.",
        )
    origin = headers.get(hdrs.ORIGIN)
    # A page's images and scripts are fetched with no Origin. A link to the inspector is harmless, and may be followed.
    is_embedded = (
        headers.get("Sec-Fetch-Site") in ("cross-site", "same-site") and headers.get("Sec-Fetch-Dest") != "document"
    )
    if is_embedded or (origin is not None and origin.lower() != f"{request.scheme}://{host}"):
        raise NspError(
            Code.FORBIDDEN,
            "The request's Origin is another site, and no web page may use NSP. Call it from a program instead.",
        )


@lru_cache(maxsize=32)
def _is_ours(host: str, allowed_hosts: frozenset[str]) -> bool:
    match = _AUTHORITY.fullmatch(host)
    return match is not None and (is_loopback(match[1]) or not allowed_hosts.isdisjoint((host, match[1].strip("[]"))))
