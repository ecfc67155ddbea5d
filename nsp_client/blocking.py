"""The SDK without asyncio, for scripts, notebooks and pytest. Each method runs its async twin on a blocking channel."""

import functools
from collections.abc import Callable, Coroutine, Iterator
from typing import Any, Concatenate, Generic, ParamSpec, Self, TypeVar

from nsp_client.client import NSPClient
from nsp_client.runtimes import CLRSessionProxy, JVMSessionProxy
from nsp_client.screen import Screen
from nsp_client.session import NSPSession, SessionView
from nsp_client.state import StateChange, SubstrateState
from nsp_client.transport import BlockingTransport
from nsp_client.watch import StateStream

_P = ParamSpec("_P")
_R = TypeVar("_R")
_W = TypeVar("_W")
_Twin = TypeVar("_Twin")


def finish(work: Coroutine[Any, Any, _R]) -> _R:
    """Runs a coroutine whose only I/O is on a blocking transport."""
    try:
        work.send(None)
    except StopIteration as end:
        return end.value  # type: ignore[no-any-return]
    raise AssertionError("a blocking transport never suspends")


def _then(
    method: Callable[Concatenate[Any, _P], _R], convert: Callable[[_R], _W]
) -> Callable[Concatenate[Any, _P], _W]:
    @functools.wraps(method)
    def call(self: Any, /, *args: _P.args, **kwargs: _P.kwargs) -> _W:
        return convert(method(self.twin, *args, **kwargs))

    return call


def _blocking(method: Callable[Concatenate[Any, _P], Coroutine[Any, Any, _R]]) -> Callable[Concatenate[Any, _P], _R]:
    return _then(method, finish)


class _Wrapper(Generic[_Twin]):
    def __init__(self, twin: _Twin) -> None:
        # The async object. Its coroutines never suspend, so `finish` runs them.
        self.twin = twin


class BlockingStream(_Wrapper[StateStream]):
    next = _blocking(StateStream.next)
    close = _blocking(StateStream.close)

    @property
    def state(self) -> SubstrateState:
        return self.twin.state

    def __enter__(self) -> Self:
        finish(self.twin.__aenter__())
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __iter__(self) -> Iterator[StateChange]:
        while (event := self.next()) is not None:
            yield event


class BlockingJVM(_Wrapper[JVMSessionProxy]):
    invoke = _blocking(JVMSessionProxy.invoke)
    read_field = _blocking(JVMSessionProxy.read_field)


class BlockingCLR(_Wrapper[CLRSessionProxy]):
    invoke = _blocking(CLRSessionProxy.invoke)
    read_field = _blocking(CLRSessionProxy.read_field)
    read_fields = _blocking(CLRSessionProxy.read_fields)
    heap_snapshot = _blocking(CLRSessionProxy.heap_snapshot)
    heap_snapshot_for_type = _blocking(CLRSessionProxy.heap_snapshot_for_type)


class BlockingScreen(_Wrapper[Screen]):
    read = _blocking(Screen.read)
    click = _blocking(Screen.click)
    fill = _blocking(Screen.fill)
    press = _blocking(Screen.press)
    hover = _blocking(Screen.hover)
    scroll = _blocking(Screen.scroll)
    drag = _blocking(Screen.drag)
    upload = _blocking(Screen.upload)
    goto = _blocking(Screen.goto)
    back = _blocking(Screen.back)
    answer = _blocking(Screen.answer)
    steps = _blocking(Screen.steps)


class BlockingSession(_Wrapper[NSPSession], SessionView):
    refresh = _blocking(NSPSession.refresh)
    read = _blocking(NSPSession.read)
    schema = _blocking(NSPSession.schema)
    detach = _blocking(NSPSession.detach)
    execute = _blocking(NSPSession.execute)
    verify = _blocking(NSPSession.verify)
    search = _blocking(NSPSession.search)
    record = _blocking(NSPSession.record)
    learn = _blocking(NSPSession.learn)
    wait_for = _blocking(NSPSession.wait_for)
    wait_for_key = _blocking(NSPSession.wait_for_key)
    watch = _then(NSPSession.watch, BlockingStream)

    @property
    def state(self) -> SubstrateState:
        return self.twin.state

    @property
    def screen(self) -> BlockingScreen:
        return BlockingScreen(self.twin.screen)

    @property
    def jvm(self) -> BlockingJVM:
        return BlockingJVM(self.twin.jvm)

    @property
    def clr(self) -> BlockingCLR:
        return BlockingCLR(self.twin.clr)


def _session(opening: Coroutine[Any, Any, NSPSession]) -> BlockingSession:
    return BlockingSession(finish(opening))


class _Client(NSPClient):
    _transport_type = BlockingTransport


class BlockingClient(_Wrapper[NSPClient]):
    """Takes the arguments of `NSPClient`."""

    close = _blocking(NSPClient.close)
    ping = _blocking(NSPClient.ping)
    list_apps = _blocking(NSPClient.list_apps)
    detach = _blocking(NSPClient.detach)
    get_state = _blocking(NSPClient.get_state)
    try_signature = _blocking(NSPClient.try_signature)
    list_journal = _blocking(NSPClient.list_journal)
    attach = _then(NSPClient.attach, _session)
    attach_by_pid = _then(NSPClient.attach_by_pid, _session)
    wait_for_app = _then(NSPClient.wait_for_app, _session)
    watch = _then(NSPClient.watch, BlockingStream)

    def __init__(self, api_key: str | None = None, target: str | None = None, **options: Any) -> None:
        super().__init__(_Client(api_key, target, **options))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
