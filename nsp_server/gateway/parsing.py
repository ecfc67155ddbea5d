"""From HTTP to the engine's requests. Lenient about how a value is spelt, and strict about every name."""

import asyncio
import json
from collections.abc import Iterable
from difflib import get_close_matches
from typing import Any, TypeVar

import msgspec
from aiohttp import web

from nsp_server.model.errors import Code, NspError
from nsp_server.model.requests import MAX_REQUEST_BYTES, AppRequest, WatchRequest
from nsp_server.model.values import MAX_NESTING

BODY_TIMEOUT_S = 30

_Request = TypeVar("_Request", bound=msgspec.Struct)
_KINDS = {"int": "a whole number", "bool": "true or false", "str": "a string", "object": "an object"}


class StateQuery(AppRequest, frozen=True, kw_only=True):
    fresh: bool = False
    prefix: str = ""


class WatchQuery(WatchRequest, frozen=True, kw_only=True):
    state: bool = True
    snapshot: bool = False


class SearchQuery(AppRequest, frozen=True, kw_only=True):
    q: str
    prefix: str = ""
    limit: int = 20


class NoQuery(msgspec.Struct):
    pass


def from_url(request: web.Request, kind: type[_Request]) -> _Request:
    pairs = list(request.query.items())
    if app := request.match_info.get("app"):
        pairs.append(("pid" if app.isascii() and app.isdigit() else "app_id", app))
    fields = _without_repeats(pairs)
    _check_encodable(fields)
    return _convert(fields, kind)


async def from_body(request: web.Request, kind: type[_Request]) -> _Request:
    """The content type is ignored, since `curl -d` sends that of a form."""
    if request.query_string:
        raise _invalid(f"This route takes no query string. Move `{request.query_string[:80]}` into the JSON body.")
    body = await _read(request)
    try:
        fields = json.loads(body, object_pairs_hook=_without_repeats)
        _check_encodable(fields)
    except RecursionError as error:
        raise NspError(Code.TOO_LARGE, f"The body is nested more than {MAX_NESTING} deep. Flatten it.") from error
    except ValueError as error:
        raise _invalid(f'The body is not JSON in UTF-8 ({error}). Send an object such as {{"pid": 123}}.') from error
    if not isinstance(fields, dict):
        raise _invalid('The body must be a JSON object, such as {"pid": 123}.')
    return _convert(fields, kind)


async def _read(request: web.Request) -> bytes:
    try:
        if (request.content_length or 0) <= MAX_REQUEST_BYTES:
            async with asyncio.timeout(BODY_TIMEOUT_S):
                return await request.read()
    except web.HTTPRequestEntityTooLarge:
        pass
    except web.RequestPayloadError as error:
        raise _invalid("The body's framing is broken. Send it again.") from error
    except TimeoutError as error:
        raise NspError(
            Code.EXECUTION_TIMEOUT, f"The body did not arrive within {BODY_TIMEOUT_S} s. Check its Content-Length."
        ) from error
    raise NspError(Code.TOO_LARGE, f"The body is over {MAX_REQUEST_BYTES:,} bytes. Send less.")


def _without_repeats(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    """Were the last to win, a second `precondition` would drop the first."""
    fields: dict[str, Any] = {}
    for name, value in pairs:
        if name in fields:
            raise _invalid(f"`{name[:80]}` is given twice. Give it once.")
        fields[name] = value
    return fields


def _check_encodable(fields: Any) -> None:
    """JSON can spell two things that a `Value` cannot hold."""
    try:
        msgspec.msgpack.encode(fields)
    except OverflowError as error:
        raise _invalid("An integer does not fit in 64 bits. Send it as a string, or with an exponent.") from error
    except UnicodeEncodeError as error:
        raise _invalid("A string is not valid Unicode. Send UTF-8, with no lone surrogate.") from error


def _convert(fields: dict[str, Any], kind: type[_Request]) -> _Request:
    known = kind.__struct_fields__
    for name in fields:
        if name not in known:
            near = get_close_matches(name[:80].lower(), known, n=1)
            remedy = f"Did you mean `{near[0]}`?" if near else f"This route takes {', '.join(known) or 'none'}."
            raise _invalid(f"Unknown field `{name[:80]}`. {remedy}")
    try:
        return msgspec.convert({name: value for name, value in fields.items() if value is not None}, kind, strict=False)
    except msgspec.ValidationError as error:
        raise _invalid(_in_plain_words(str(error), fields)) from error


def _in_plain_words(complaint: str, fields: dict[str, Any]) -> str:
    match complaint.split("`"):
        case ["Expected ", expected, ", got ", _, " - at ", path, ""]:
            name, expected = path.removeprefix("$."), expected.removesuffix(" | null")
            return f"`{name}` must be {_KINDS.get(expected, expected)}, not {json.dumps(fields.get(name))[:80]}."
        case ["Object missing required field ", name, ""]:
            return f"`{name}` is missing. Add it."
    return f"{complaint}."


def _invalid(message: str) -> NspError:
    return NspError(Code.INVALID_REQUEST, message)
