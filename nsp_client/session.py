"""One attached app."""

import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

from nsp_client import decoding
from nsp_client.errors import NSPError, NSPInvalidRequestError, NSPTimeoutError
from nsp_client.reading import Mirror, Selector, build, read_state
from nsp_client.results import ActionResponse, LearnedAction, Outcome, Recording, SearchResult, VerificationResult
from nsp_client.runtimes import CLRSessionProxy, JVMSessionProxy
from nsp_client.screen import Screen
from nsp_client.state import ActionSchema, AppSchema, Getters, SubstrateState
from nsp_client.transport import Transport
from nsp_client.tree import Branch
from nsp_client.v1.service_pb2 import (
    DetachRequest,
    ExecuteRequest,
    GetSchemaRequest,
    LearnRequest,
    RecordRequest,
    SearchRequest,
    VerifyRequest,
)
from nsp_client.v1.state_pb2 import ENCODING_MSGPACK
from nsp_client.values import fill_map
from nsp_client.watch import StateStream, same

_ANY: Any = object()


class SessionView(Getters):
    """What a session knows without asking the daemon."""

    @property
    def state(self) -> SubstrateState:
        """The last state received. It changes only when you refresh, execute, wait, or watch with auto-refresh."""
        raise NotImplementedError

    @property
    def pid(self) -> int:
        return self.state.pid

    @property
    def app_id(self) -> str:
        return self.state.app_id

    @property
    def app_name(self) -> str:
        return self.state.app_name

    @property
    def confidence(self) -> float:
        return self.state.confidence

    @property
    def actions(self) -> dict[str, ActionSchema]:
        return self.state.actions

    def _objects(self) -> dict[str, Any]:
        return self.state.objects

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {self.app_name!r}: pid {self.pid}, confidence {self.confidence}>"


class NSPSession(SessionView):
    def __init__(self, transport: Transport, state: SubstrateState, screen: SubstrateState | None = None) -> None:
        self._transport = transport
        # Never the pid, which may come to name another app.
        self._app = Selector(app_id=state.app_id, window_id=state.context.window_id or "")
        self._model = Mirror(transport, self._app, state=state)
        self.screen = Screen(self.execute, Mirror(transport, self._app, "screen", screen))
        self.jvm = JVMSessionProxy(self.execute)
        self.clr = CLRSessionProxy(self.execute)

    @property
    def state(self) -> SubstrateState:
        assert self._model.state is not None
        return self._model.state

    @property
    def tree(self) -> Branch:
        """`state.objects` as nested dicts, which later refreshes change in place."""
        return self._model.tree()

    async def refresh(self, fresh_probe: bool = False) -> SubstrateState:
        """Fetches what has changed. Without `fresh_probe`, the state may be up to 250 ms old."""
        return await self._model.refresh(fresh_probe)

    async def read(self, prefix: str, *, fresh: bool = False) -> SubstrateState:
        """Only the keys with this prefix, those that the walk limits cut from `state` included."""
        return await read_state(self._transport, self._app, fresh=fresh, prefix=prefix)

    async def schema(self) -> AppSchema:
        return decoding.schema(await self._transport.call("GetSchema", GetSchemaRequest(**self._app)))

    async def detach(self) -> None:
        await self._transport.call("Detach", DetachRequest(**self._app))

    async def execute(
        self,
        action: str,
        parameters: dict[str, Any] | None = None,
        verify: bool | None = None,
        verify_expression: str | None = None,
        verify_timeout_ms: int = 5000,
        auto_refresh: bool = True,
        *,
        precondition: str | None = None,
        idempotency_key: str | None = None,
        dry_run: bool = False,
        fresh_state: bool = False,
        timeout_ms: int = 20_000,
    ) -> ActionResponse:
        """Runs an action. A refusal raises, and nothing ran; else `success` and `outcome` say what happened."""
        held = self.state
        auto_refresh = auto_refresh and bool(held.cursor)
        request = build(
            ExecuteRequest,
            **self._app,
            action=action,
            verify=verify,
            verify_expression=verify_expression,
            verify_timeout_ms=verify_timeout_ms,
            precondition=precondition,
            idempotency_key=idempotency_key,
            dry_run=dry_run,
            fresh_state=fresh_state,
            timeout_ms=timeout_ms,
            cursor=held.cursor if auto_refresh else "",
            encoding=ENCODING_MSGPACK,
        )
        _fill_parameters(request, parameters)
        waits = (2 * timeout_ms + verify_timeout_ms) / 1000 * self._step_count(action, parameters)
        reply = await self._transport.call("Execute", request, waits=waits)
        response = decoding.action_result(reply.result)
        if reply.HasField("delta"):
            self._model.advance(held, reply.delta)
        elif auto_refresh and response.outcome != Outcome.UNKNOWN:
            # The action may have closed the app, and its outcome must still reach the caller.
            with suppress(NSPError):
                await self.refresh()
        return response

    async def verify(self, expression: str, timeout_ms: int = 5000) -> VerificationResult:
        """Waits for a JavaScript expression over the state to hold. Check `passed`: a timeout does not raise."""
        request = build(VerifyRequest, **self._app, expression=expression, timeout_ms=timeout_ms)
        return decoding.verification(
            (await self._transport.call("Verify", request, waits=timeout_ms / 1000)).verification
        )

    async def search(self, query: str, *, prefix: str = "", limit: int = 20) -> SearchResult:
        """Looks through keys, values, controls and actions. The best come first."""
        request = build(SearchRequest, **self._app, query=query, prefix=prefix, limit=limit)
        return decoding.search_result(await self._transport.call("Search", request))

    async def record(self, recording_id: str = "", *, discard: bool = False) -> Recording:
        """Begins to record what a person does in the app. With an id, gives that recording so far, or discards it."""
        request = build(RecordRequest, **self._app, recording_id=recording_id, discard=discard)
        return decoding.recording(await self._transport.call("Record", request))

    async def learn(
        self,
        name: str,
        source: Iterable[ActionResponse | str] | Recording,
        parameters: dict[str, Any] | None = None,
        *,
        description: str = "",
    ) -> LearnedAction:
        """Saves past actions, or their ids, or a recording, as a new action. `parameters` has the values they used."""
        request = build(LearnRequest, **self._app, name=name, description=description)
        if isinstance(source, Recording):
            request.recording_id = source.recording_id
        else:
            listed = [source] if isinstance(source, str | ActionResponse) else source
            request.action_ids.extend(done if isinstance(done, str) else done.action_id for done in listed)
        _fill_parameters(request, parameters)
        learned = decoding.learned(await self._transport.call("Learn", request))
        with suppress(NSPError):
            await self.refresh()
        return learned

    def watch(
        self,
        *,
        prefix: str = "",
        max_queue: int = 128,
        auto_reconnect: bool = True,
        auto_refresh_on_event: bool = False,
    ) -> StateStream:
        """Changes as they happen. A reader more than `max_queue` events behind gets them merged; none is dropped."""
        if prefix and auto_refresh_on_event:
            raise NSPInvalidRequestError("A watch on a prefix cannot refresh the whole state.", "invalid_request")
        return StateStream(
            self._transport,
            self._app,
            prefix=prefix,
            max_queue=max_queue,
            auto_reconnect=auto_reconnect,
            held=None if prefix else self.state,
            on_state=self._model.adopt if auto_refresh_on_event else lambda _: None,
        )

    async def wait_for(
        self,
        predicate: Callable[[SubstrateState], object],
        *,
        timeout: float = 30.0,
        poll_interval: float = 0.5,
        fresh_probe: bool = False,
    ) -> SubstrateState:
        """Asks the predicate at every change, and every `poll_interval` seconds while nothing changes."""
        deadline = time.monotonic() + timeout
        if predicate(state := await self.refresh(fresh_probe)):
            return state
        async with self.watch(auto_refresh_on_event=True) as stream:
            while not predicate(stream.state):
                if (left := deadline - time.monotonic()) <= 0:
                    raise NSPTimeoutError(
                        f"The condition on {self.app_name} did not hold within {timeout} s.", "wait_timeout"
                    )
                await stream.next(min(left, poll_interval))
            return stream.state

    async def wait_for_key(
        self,
        key: str,
        expected_value: Any = _ANY,
        *,
        timeout: float = 30.0,
        poll_interval: float = 0.5,
        fresh_probe: bool = False,
    ) -> SubstrateState:
        """Waits for the key to hold the value, or, with none given, to exist."""

        def holds(state: SubstrateState) -> bool:
            return key in state.objects and (expected_value is _ANY or same(state.objects[key], expected_value))

        try:
            return await self.wait_for(holds, timeout=timeout, poll_interval=poll_interval, fresh_probe=fresh_probe)
        except NSPTimeoutError as error:
            if error.code != "wait_timeout":
                raise
            found = f"was {self.get(key)!r}, not {expected_value!r}" if key in self.state.objects else "did not exist"
            raise NSPTimeoutError(f"After {timeout} s, `{key}` {found}.", error.code) from None

    def _step_count(self, action: str, parameters: dict[str, Any] | None) -> int:
        """Each step may take the whole of the time that was asked for."""
        schema = self.actions.get(action)
        steps = (parameters or {}).get("steps") if action == "screen.steps" else schema and schema.steps
        return len(steps) if steps and isinstance(steps, list) else 1


def _fill_parameters(request: ExecuteRequest | LearnRequest, parameters: dict[str, Any] | None) -> None:
    try:
        fill_map(request.parameters, parameters or {})
    except (TypeError, ValueError, RecursionError) as error:
        raise NSPInvalidRequestError(f"A parameter cannot be sent: {error}.", "invalid_request") from error
