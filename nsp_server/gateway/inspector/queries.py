"""What the page asks beyond the REST routes. These are no part of the API."""

from datetime import datetime

from msgspec import Struct

from nsp_client.grants import DEFAULT_MINUTES, Grants
from nsp_server.access.keys import OWNER, Scope
from nsp_server.gateway import shapes
from nsp_server.gateway.parsing import NoQuery, StateQuery
from nsp_server.gateway.routing import Call, Route
from nsp_server.model.errors import Code, NspError
from nsp_server.model.requests import AttachRequest, JournalRequest, StateRequest


class Holder(Struct):
    """The key that the page holds."""

    name: str
    scopes: tuple[Scope, ...]
    apps: tuple[str, ...]
    # When each app's consent for agents ends. Only the owner may see and give it.
    grants: dict[str, datetime] | None


class GrantRequest(Struct, frozen=True, forbid_unknown_fields=True):
    app_id: str
    allow: bool


class Journal(shapes.Journal):
    running: list[str]


async def _holder(call: Call, _: NoQuery) -> Holder:
    key = call.key
    return Holder(key.name, key.scopes, key.apps, Grants().current() if key is OWNER else None)


async def _grant(call: Call, request: GrantRequest) -> Holder:
    if call.key is not OWNER:
        raise NspError(Code.FORBIDDEN, "Only the owner's key can give consent. Open the page with `nsp ui`.")
    try:
        if request.allow:
            app, _ = await call.engine.attach(AttachRequest(app_id=request.app_id), call.key)
            Grants().allow(app.app_id, DEFAULT_MINUTES)
        else:
            Grants().revoke(request.app_id)
    except OSError as error:
        raise NspError(Code.INTERNAL, f"NSP_HOME cannot be written ({error.strerror}). Free some space.") from error
    return await _holder(call, NoQuery())


async def _pulse(call: Call, query: StateQuery) -> NoQuery:
    """Answers once the app has: a watch is as silent about a hung app as about an idle one."""
    await call.engine.get_state(StateRequest(app_id=query.app_id, prefix=query.prefix), call.key)
    return NoQuery()


async def _journal(call: Call, request: JournalRequest) -> Journal:
    page = call.engine.list_journal(request, call.key)
    return Journal(shapes.journal(page).entries, page.next_page_token, page.running)


ROUTES = (
    Route("GET", "/ui/key", "inspector_key", "The page's key", NoQuery, Holder, _holder),
    Route("POST", "/ui/grant", "inspector_grant", "Give or end consent", GrantRequest, Holder, _grant),
    Route("GET", "/ui/pulse", "inspector_pulse", "Whether the app answers", StateQuery, NoQuery, _pulse),
    Route("GET", "/ui/journal", "inspector_journal", "Past and running actions", JournalRequest, Journal, _journal),
)
