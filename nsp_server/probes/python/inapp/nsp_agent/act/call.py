"""One call: checked and made on the right thread, at most once."""

import inspect
import types
from collections.abc import Callable
from typing import Any

from ..find.model import ABSENT, Model
from ..read import keys
from ..read.walk import Json, Limits, Walk, grouped
from ..wire.listener import allocate_lock
from ..wire.refusal import RefusalError
from . import methods, parameters, threads

# A call that takes longer is answered later, so that captures can go on.
PROMPT_S = 0.02
# The daemon must hear that nothing ran before its own time is up.
START_SHARE = 0.8

_NOT_ITERATED = "It returned a generator, whose body has not run. Call a function that iterates over it instead."


class Call:
    def __init__(self, model: Model, request: Json, is_stale: Callable[[], bool], limits: Limits) -> None:
        self._model, self._request, self._is_stale, self._limits = model, request, is_stale, limits
        self._answer: Json | None = None
        self._listener: Callable[[Json], None] | None = None
        # The job and its withdrawal race for `_claim`. The other two are held until the call has begun, and ended.
        self._claim, self._begun, self._ended, self._handover = (allocate_lock() for _ in range(4))
        self._begun.acquire()
        self._ended.acquire()

    def start(self) -> Json | None:
        """The answer, if it comes promptly."""
        threads.run(self._job, self._function())
        if not self._begun.acquire(timeout=START_SHARE * self._request["timeout_ms"] / 1000):
            if self._claim.acquire(blocking=False):
                raise RefusalError("Nothing was run, because the app's thread is busy. Try again.", "execution_timeout")
            self._begun.acquire()
        self._ended.acquire(timeout=PROMPT_S)
        return self._answer

    def when_ended(self, listener: Callable[[Json], None]) -> None:
        with self._handover:
            self._listener, answer = listener, self._answer
        if answer is not None:
            listener(answer)

    async def _job(self, is_on_loop: bool) -> None:
        if not self._claim.acquire(blocking=False):
            return
        try:
            prepared = self._prepare()
        except RefusalError as refusal:
            prepared = refusal.answer
        except Exception as error:
            prepared = RefusalError(f"The call could not be made ready: {error!r}").answer
        if isinstance(prepared, dict):
            self._end(prepared)
            self._begun.release()
            return
        self._begun.release()
        try:
            with threads.app_context():
                value = prepared()
                if inspect.iscoroutine(value):
                    value = await value if is_on_loop else __import__("asyncio").run(value)
        except BaseException as error:
            self._end({"threw": _message(error)})
        else:
            self._end({"threw": _NOT_ITERATED} if self._is_put_off(value) else self._returned(value))

    def _prepare(self) -> Callable[[], Any] | Json:
        if self._is_stale():
            return {"stale": True}
        request = self._request
        if (function := self._function()) is None:
            message = f"The app has no function for `{request['action']}` at present. Read its state and actions again."
            raise RefusalError(message, "action_not_available")
        given = request["arguments"]
        if declared := self._model.declared.get(request["action"]):
            values = [given.get(name, inspect.Parameter.empty) for name in declared["parameters"]]
            given = parameters.by_position(function, values)
        positional, named = parameters.bind(function, given, self._own_object)
        return {"returned": None} if request["dry_run"] else lambda: function(*positional, **named)

    def _function(self) -> Any:
        declared = self._model.declared.get(self._request["action"])
        return methods.find(self._model, declared["call"] if declared else self._request["action"], bound=not declared)

    def _own_object(self, key: object) -> object:
        """A text could be a secret, which the function might hand back in a form that is not redacted."""
        found = self._model.resolve(key) if type(key) is str else ABSENT
        if found is ABSENT or self._model.kinds.of(found).name in ("scalar", "bytes", "code", "module"):
            raise RefusalError(f"`$key` must name an object, a list or a map in the state, and {key} does not.")
        return found

    def _is_put_off(self, value: object) -> bool:
        """Also inside a library's object, such as a context manager or a streamed response."""
        kind = self._model.kinds.of(value)
        held = self._model.fields(value, kind).values() if kind.name == "object" and not kind.is_data else ()
        return any(map(_has_not_begun, (value, *held)))

    def _returned(self, value: object) -> Json:
        walk = Walk(self._model, self._limits)
        walk.result(value)
        holder: dict[Any, Any] = {}
        for key, leaf in walk.values.items():
            *path, last = keys.split(key)
            place = holder
            for segment in path:
                place = place.setdefault(segment, {})
            place[last] = leaf
        answer = {
            "returned": _with_lists(holder.get("$result")),
            "cuts": [*walk.cuts.values()],
            "marks": grouped(walk.marks),
        }
        return answer | ({} if self._model.kinds.of(value).to_scalar else {"key": self._model.keep(value)})

    def _end(self, answer: Json) -> None:
        with self._handover:
            self._answer, listener = answer, self._listener
        self._ended.release()
        if listener:
            listener(answer)


def _has_not_begun(value: Any) -> bool:
    if type(value) is types.GeneratorType:
        return inspect.getgeneratorstate(value) == inspect.GEN_CREATED
    return type(value) is types.AsyncGeneratorType and value.ag_frame is not None


def _with_lists(value: Any) -> Any:
    if type(value) is not dict or not value:
        return value
    if type(next(iter(value))) is int:
        return [_with_lists(value.get(index)) for index in range(max(value) + 1)]
    return {name: _with_lists(item) for name, item in value.items()}


def _message(error: BaseException) -> str:
    try:
        return f"{type(error).__name__}: {error}"[:10_000]
    except Exception:
        return type(error).__name__
