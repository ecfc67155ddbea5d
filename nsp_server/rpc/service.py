"""SubstrateService's methods. Each takes its request and gives its reply already encoded."""

from collections.abc import AsyncIterator
from contextlib import aclosing
from typing import Any

from msgspec import structs

from nsp_client.v1 import service_pb2 as pb
from nsp_client.v1.state_pb2 import ENCODING_MSGPACK
from nsp_client.values import from_map
from nsp_server.engine.service import Engine
from nsp_server.model import requests
from nsp_server.model.state import Delta
from nsp_server.rpc import encoding, paging
from nsp_server.rpc.interceptor import CALLER


def _given(message: Any, *adapters_own: str) -> dict[str, Any]:
    """The fields that the client set, which bear the names of the engine's."""
    return {field.name: value for field, value in message.ListFields() if field.name not in adapters_own}


class SubstrateService:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._open_reads = paging.OpenReads()

    async def ListApps(self, _: pb.ListAppsRequest) -> bytes:
        return pb.ListAppsResponse(
            apps=map(encoding.app, await self._engine.list_apps(CALLER.get()))
        ).SerializeToString()

    async def Attach(self, request: pb.AttachRequest) -> bytes:
        app, trial = await self._engine.attach(requests.AttachRequest(**_given(request)), CALLER.get())
        tried = pb.SignatureTrial(**structs.asdict(trial)) if trial else None
        return pb.AttachResponse(app=encoding.app(app), trial=tried).SerializeToString()

    async def Detach(self, request: pb.DetachRequest) -> bytes:
        app = await self._engine.detach(requests.AppRequest(**_given(request)), CALLER.get())
        return pb.DetachResponse(app=encoding.app(app)).SerializeToString()

    async def GetState(self, request: pb.GetStateRequest) -> bytes:
        key, packed = CALLER.get(), request.encoding == ENCODING_MSGPACK
        if request.page_token:
            page, token = self._open_reads.page(key.id, request.page_token)
        else:
            update = await self._engine.get_state(requests.StateRequest(**_given(request, "encoding")), key)
            if isinstance(update, Delta):
                return pb.GetStateResponse(delta=encoding.delta(update, packed=packed)).SerializeToString()
            pages = paging.pages(update, packed=packed)
            page, token = pages[0], self._open_reads.open(key.id, pages)
        return page + pb.GetStateResponse(next_page_token=token).SerializeToString()

    async def GetSchema(self, request: pb.GetSchemaRequest) -> bytes:
        schema = await self._engine.get_schema(requests.AppRequest(**_given(request)), CALLER.get())
        return encoding.schema(schema).SerializeToString()

    async def Execute(self, request: pb.ExecuteRequest) -> bytes:
        fields = _given(request, "action", "parameters", "cursor", "encoding")
        asked = requests.ExecuteRequest(**fields, action=request.action, parameters=from_map(request.parameters))
        result, change = await self._engine.execute(asked, CALLER.get(), request.cursor)
        reply = pb.ExecuteResponse(result=encoding.action_result(result))
        if change and reply.ByteSize() < paging.PAGE_BYTES // 2:
            reply.delta.CopyFrom(encoding.delta(change, packed=request.encoding == ENCODING_MSGPACK))
        return reply.SerializeToString()

    async def Verify(self, request: pb.VerifyRequest) -> bytes:
        asked = requests.VerifyRequest(**_given(request, "expression"), expression=request.expression)
        verdict = await self._engine.verify(asked, CALLER.get())
        return pb.VerifyResponse(verification=encoding.verification(verdict)).SerializeToString()

    async def Watch(self, request: pb.WatchRequest) -> AsyncIterator[bytes]:
        packed = request.encoding == ENCODING_MSGPACK
        async with aclosing(
            self._engine.watch(requests.WatchRequest(**_given(request, "encoding")), CALLER.get())
        ) as events:
            async for event in events:
                update = event.update
                if isinstance(update, Delta):
                    encoded = update.contents.encoded
                    if ("watch", packed) not in encoded:
                        encoded["watch", packed] = pb.WatchResponse(
                            delta=encoding.delta(update, packed=packed)
                        ).SerializeToString()
                    yield encoded["watch", packed]
                    continue
                pages = paging.pages(update, packed=packed)
                reason = encoding.member(pb.SnapshotReason, update.reason)
                for number, page in enumerate(pages, 1):
                    yield page + pb.WatchResponse(reason=reason, more=number < len(pages)).SerializeToString()

    async def ListJournal(self, request: pb.ListJournalRequest) -> bytes:
        page = self._engine.list_journal(requests.JournalRequest(**_given(request)), CALLER.get())
        return encoding.journal_page(page).SerializeToString()

    async def Search(self, request: pb.SearchRequest) -> bytes:
        found = await self._engine.search(requests.SearchRequest(**_given(request)), CALLER.get())
        return encoding.found(found).SerializeToString()

    async def Record(self, request: pb.RecordRequest) -> bytes:
        recorded = await self._engine.record(requests.RecordRequest(**_given(request)), CALLER.get())
        return encoding.recorded(recorded).SerializeToString()

    async def Learn(self, request: pb.LearnRequest) -> bytes:
        lists: dict[str, Any] = {"action_ids": list(request.action_ids), "parameters": from_map(request.parameters)}
        learned = await self._engine.learn(requests.LearnRequest(**_given(request) | lists), CALLER.get())
        return encoding.learned(learned).SerializeToString()
