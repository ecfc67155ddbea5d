"""One daemon's requests. `docs/agent-protocol.md` gives the messages."""

import hashlib
import json
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from ..act import methods
from ..act.call import Call
from ..find.model import Model
from ..read import keys
from ..read.shadow import Shadow
from ..read.walk import Limits, Walk, widened
from .refusal import RefusalError

Json = dict[str, Any]

MAX_ACTIONS = 2000
MAX_PENDING = 256


class Session:
    def __init__(self, send: Callable[[bytes], None]) -> None:
        self._send = send
        self._listed: object = None
        self._unresolved: list[str] = []
        self._pending: dict[int, Call] = {}

    def handle(self, message: bytes) -> None:
        request = json.loads(message)
        try:
            answer = getattr(self, f"_on_{request['op']}")(request)
        except RefusalError as refusal:
            self._reply(request["id"], refusal.answer)
        except Exception as error:
            if request["op"] == "invoke":
                # It may have run, which a refusal would deny. The daemon takes a closed connection for `unknown`.
                raise EOFError from error
            self._shadow.forget()
            self._reply(
                request["id"], RefusalError(f"The app could not be read: {error!r}", "execution_timeout").answer
            )
        else:
            if answer is not None:
                self._reply(request["id"], {"ok": answer})

    def _reply(self, number: int, fields: Json) -> None:
        with suppress(OSError):
            self._send(keys.well_formed(json.dumps({"id": number, **fields}, ensure_ascii=False)).encode())

    def _on_open(self, request: Json) -> Json:
        self._limits: Limits = request["limits"]
        self._model = Model(request["signatures"], self._reserved)
        self._shadow = Shadow(self._model, self._limits)
        return {"signature": self._model.signature_index, "exchange": True}

    def _on_greet(self, request: Json) -> Json:
        self._reserved = frozenset(request["reserved_roots"])
        return {}

    def _on_capture(self, request: Json) -> Json:
        with self._shadow.lock:
            return self._capture(full=request.get("full", False))

    def _capture(self, *, full: bool) -> Json:
        if full:
            self._shadow.forget()
        capture = self._shadow.capture()
        capture["unresolved"] = self._unresolved = self._model.unresolved
        if self._shadow.has_walked:
            offers = methods.offers(self._model, self._shadow.walk.owners)
            if capture["full"] or offers != self._listed:
                self._listed = offers
                capture["actions"] = [methods.schema(*offer) for offer in offers[:MAX_ACTIONS]]
                capture["unlisted_actions"] = len(offers[MAX_ACTIONS:])
        return capture

    def _on_read(self, request: Json) -> Json:
        walk = Walk(self._model, request["limits"], outer_homes=self._shadow.walk.homes)
        walk.read(request["key"])
        found = walk.as_capture()
        return found | {"digest": hashlib.sha256(json.dumps(found).encode()).hexdigest()}

    def _on_methods(self, request: Json) -> Json:
        return {"actions": [methods.schema(*offer) for offer in methods.at(self._model, request["key"])]}

    def _on_invoke(self, request: Json) -> Json:
        exchange: Json = {}

        def is_stale() -> bool:
            unresolved = self._unresolved
            before = exchange["before"] = self._on_capture({})
            guard = request["guard"]
            return bool(
                before["full"]
                or "actions" in before
                or before["unresolved"] != unresolved
                or keys.touches(self._shadow.changed, guard.get("keys", ()))
                or any(
                    self._on_read({"key": key, "limits": guard["limits"]})["digest"] != digest
                    for key, digest in guard.get("fetched", {}).items()
                )
            )

        call = Call(self._model, request, is_stale, widened(self._limits))
        if (answer := call.start()) is None:
            self._pending[request["id"]] = call
            if len(self._pending) > MAX_PENDING:
                del self._pending[next(iter(self._pending))]
            return exchange | {"pending": True}
        if not exchange:
            raise RefusalError(answer["refused"], answer["code"])
        has_run = not request["dry_run"] and ("returned" in answer or "threw" in answer)
        return exchange | answer | ({"after": self._on_capture({})} if has_run else {})

    def _on_result(self, request: Json) -> None:
        self._pending.pop(request["call"]).when_ended(lambda answer: self._reply(request["id"], {"ok": answer}))
