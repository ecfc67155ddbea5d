"""Runs a call where the app's own code would: on its window's thread, on its event loop, or in its context."""

import inspect
import sys
import threading
import types
from collections.abc import Callable, Coroutine, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

from ..find import modules, servers, wrappers
from ..wire.listener import start_new_thread

Job = Callable[[bool], Coroutine[Any, Any, None]]

_QT = ("PySide6.QtCore", "PyQt6.QtCore", "PySide2.QtCore", "PyQt5.QtCore")
# An event loop and Qt both hold their work weakly.
_under_way: set[object] = set()


def run(job: Job, function: Any) -> None:
    """The job is told whether it is on an event loop. One that is not never awaits."""

    def plainly() -> None:
        try:
            job(False).send(None)
        except StopIteration:
            return

    def alone() -> None:
        plainly()
        # Logging lists a thread that `threading` did not start. Before 3.13 it stays listed, and cannot be joined.
        vars(threading)["_active"].pop(threading.get_ident(), None)

    def on_loop(is_pooled: bool) -> None:
        work = sys.modules["starlette.concurrency"].run_in_threadpool(plainly) if is_pooled else job(True)
        _under_way.add(task := loop.create_task(work))
        task.add_done_callback(_under_way.discard)

    loop, layers = _running_loop(), wrappers.layers(function)
    is_async = any(map(inspect.iscoroutinefunction, layers))
    if not is_async and (_post_to_tk(plainly) or _post_to_qt(plainly)):
        return
    # Django refuses to use its database from an event loop.
    if loop and (is_async or "django.db" not in sys.modules):
        loop.call_soon_threadsafe(on_loop, not is_async and _is_pooled(layers))
    else:
        start_new_thread(alone, ())


def _is_pooled(layers: list[types.FunctionType]) -> bool:
    """Starlette runs a plain endpoint or dependency in its pool, and with it what only such ones call."""
    handlers = [wrappers.layers(each) for each in servers.STARLETTE.handlers(is_urgent=True)] if layers else []
    if any(layers[-1] in handler for handler in handlers):
        return True
    own = [code for each in handlers if each and not modules.is_installed((code := each[-1].__code__).co_filename)]
    callers = [code for code in own if layers[-1].__name__ in code.co_names]
    is_async = inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR
    return bool(callers) and not any(caller.co_flags & is_async for caller in callers)


def app_context() -> AbstractContextManager[object]:
    if (app := servers.FLASK.app(is_urgent=True)) is not None:
        context: AbstractContextManager[object] = app.app_context()
        return context
    return _closing_django_connections() if "django.db" in sys.modules else nullcontext()


@contextmanager
def _closing_django_connections() -> Iterator[None]:
    try:
        yield
    finally:
        if _running_loop(threading.get_ident()) is None:
            sys.modules["django.db"].connections.close_all()


def _running_loop(thread: int | None = None) -> Any:
    """The main thread's, if it has one."""
    if (asyncio := sys.modules.get("asyncio")) is None:
        return None
    tops = sys._current_frames()
    for ident in [thread] if thread else sorted(tops, key=lambda each: each != threading.main_thread().ident):
        frame: Any = tops.get(ident)
        while frame:
            # uvloop's own frames are compiled, so its loop is found in the frame that runs it.
            is_top = frame is tops.get(ident)
            if is_top or frame.f_globals.get("__name__", "").startswith(("asyncio", "uvloop")):
                for value in [*frame.f_locals.values()]:
                    loop = value._loop if type(value) is asyncio.Runner else value
                    if issubclass(type(loop), asyncio.AbstractEventLoop) and loop.is_running():
                        return loop
            frame = frame.f_back
    return None


def _post_to_tk(work: Callable[[], None]) -> bool:
    if (root := getattr(sys.modules.get("tkinter"), "_default_root", None)) is None:
        return False

    def post() -> None:
        try:
            root.after(0, work)
        except Exception:
            # Its main loop is not running, so the call is refused when its time is up.
            return

    # Tk hands this to its own thread, and waits for as long as that is busy.
    start_new_thread(post, ())
    return True


def _post_to_qt(work: Callable[[], None]) -> bool:
    core: Any = next(filter(None, map(sys.modules.get, _QT)), None)
    if (app := core and core.QCoreApplication.instance()) is None:
        return False

    class Receiver(core.QObject):  # type: ignore[misc]
        def customEvent(self, _: object) -> None:
            work()
            _under_way.discard(self)

    _under_way.add(receiver := Receiver())
    receiver.moveToThread(app.thread())
    core.QCoreApplication.postEvent(receiver, core.QEvent(core.QEvent.Type.User))
    return True
