"""What each route does. The table at the end drives both the router and the OpenAPI document."""

from aiohttp import hdrs, web
from msgspec import structs
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from nsp_server.access.guard import require
from nsp_server.access.keys import Scope
from nsp_server.gateway import openapi, shapes, streams
from nsp_server.gateway.parsing import NoQuery, SearchQuery, StateQuery, WatchQuery
from nsp_server.gateway.routing import Call, Route, as_json
from nsp_server.model.errors import Code, NspError
from nsp_server.model.requests import (
    AppRequest,
    AttachRequest,
    ExecuteRequest,
    JournalRequest,
    LearnRequest,
    RecordRequest,
    SearchRequest,
    StateRequest,
    VerifyRequest,
)
from nsp_server.model.results import Found, Recorded
from nsp_server.model.state import Snapshot


async def _list_apps(call: Call, _: NoQuery) -> shapes.Apps:
    apps = await call.engine.list_apps(call.key)
    return shapes.Apps(len(apps), [shapes.app(app) for app in apps])


async def _get_state(call: Call, query: StateQuery) -> web.Response:
    snapshot = await call.engine.get_state(StateRequest(**structs.asdict(query)), call.key)
    assert isinstance(snapshot, Snapshot)
    return as_json(shapes.encode_state(snapshot))


async def _get_schema(call: Call, request: AppRequest) -> shapes.Schema:
    return shapes.schema(await call.engine.get_schema(request, call.key))


async def _attach(call: Call, request: AttachRequest) -> shapes.Attached:
    app, trial = await call.engine.attach(request, call.key)
    return shapes.Attached(**structs.asdict(shapes.app(app)), trial=trial)


async def _detach(call: Call, request: AppRequest) -> shapes.App:
    return shapes.app(await call.engine.detach(request, call.key))


async def _verify(call: Call, request: VerifyRequest) -> shapes.Verification:
    return shapes.verification(await call.engine.verify(request, call.key))


async def _execute(call: Call, request: ExecuteRequest) -> shapes.ActionResponse:
    result, _ = await call.engine.execute(request, call.key)
    return shapes.action_response(result)


async def _watch(call: Call, query: WatchQuery) -> web.StreamResponse:
    return await streams.watch(call.engine, call.http, query, call.key)


async def _list_journal(call: Call, request: JournalRequest) -> shapes.Journal:
    return shapes.journal(call.engine.list_journal(request, call.key))


async def _search(call: Call, query: SearchQuery) -> Found:
    fields = structs.asdict(query)
    return await call.engine.search(SearchRequest(query=fields.pop("q"), **fields), call.key)


async def _record(call: Call, request: RecordRequest) -> Recorded:
    return await call.engine.record(request, call.key)


async def _learn(call: Call, request: LearnRequest) -> shapes.Learned:
    return shapes.learned(await call.engine.learn(request, call.key))


async def _metrics(call: Call, _: NoQuery) -> web.Response:
    require(call.key, Scope.READ)
    if call.key.apps:
        raise NspError(Code.FORBIDDEN, "The metrics cover every app. Use a key that is not limited to some.")
    return web.Response(body=generate_latest(), headers={hdrs.CONTENT_TYPE: CONTENT_TYPE_LATEST})


async def _openapi(_call: Call, _: NoQuery) -> web.Response:
    return as_json(openapi.document(ROUTES))


ROUTES = (
    Route("GET", "/apps", "list_apps", "List the apps, touching none", NoQuery, shapes.Apps, _list_apps),
    Route("GET", "/state/{app}", "get_state", "Read a state", StateQuery, shapes.SubstrateState, _get_state),
    Route("GET", "/state", "query_state", "Read a state", StateQuery, shapes.SubstrateState, _get_state),
    Route("GET", "/schema/{app}", "get_schema", "Key shapes and actions", AppRequest, shapes.Schema, _get_schema),
    Route("POST", "/attach", "attach", "Attach now, or give consent", AttachRequest, shapes.Attached, _attach),
    Route("POST", "/detach", "detach", "Let go of an app", AppRequest, shapes.App, _detach),
    Route("POST", "/verify", "verify", "Wait for an expression", VerifyRequest, shapes.Verification, _verify),
    Route("POST", "/action", "execute", "Run an action", ExecuteRequest, shapes.ActionResponse, _execute),
    Route("GET", "/watch/{app}", "watch", "Stream changes", WatchQuery, shapes.Change, _watch, "text/event-stream"),
    Route("GET", "/journal", "list_journal", "Read past actions", JournalRequest, shapes.Journal, _list_journal),
    Route("GET", "/search/{app}", "search", "Find keys, values, controls and actions", SearchQuery, Found, _search),
    Route("POST", "/record", "record", "Begin, show or end a recording", RecordRequest, Recorded, _record),
    Route("POST", "/learn", "learn", "Save a task as an action", LearnRequest, shapes.Learned, _learn),
    Route("GET", "/openapi.json", "openapi", "This document", NoQuery, None, _openapi),
    Route("GET", "/metrics", "metrics", "Metrics for Prometheus", NoQuery, None, _metrics, "text/plain"),
)
