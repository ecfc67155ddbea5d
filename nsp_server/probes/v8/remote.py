"""The agent in one document or Node process, and the questions that it puts to the inspector."""

import asyncio
import re
import secrets
import time
from collections.abc import Iterable
from contextlib import suppress
from typing import Annotated, Any, Self

from msgspec import Meta, Struct, field, to_builtins

from nsp_server.model import keys
from nsp_server.probes import wire
from nsp_server.probes.v8.bundle import installer, literal
from nsp_server.probes.v8.devtools import DevToolsError, Json, Session
from nsp_server.probes.v8.functions import described
from nsp_server.probes.v8.ranking.planner import Planner
from nsp_server.probes.v8.ranking.report import Report

# The app is untrusted, and could ask without end.
MAX_QUESTIONS = 200
MAX_PRIVATE_FIELDS = 200
MAX_LEXICALS = 5000
TRIAL_TIMEOUT_MS = 500
# For another look at the object that the agent was stopped in. One that is no proxy may just be very large.
PROXY_TIMEOUT_MS = 300
OBJECT_TIMEOUT_MS = 3000
# On a large heap each trial takes long, so past the first few they get this much time.
MIN_TRIALS = 6
TRIALS_S = 0.1
# Ranking a longer report would hold up other clients.
LARGE_REPORT = 50_000
MAX_SOURCES = 2500
MANY_SOURCES = 50
LEXICALS_EVERY_S = 0.25
# Each refresh leaves remote objects behind, which can only be released together with the watched ones.
REFRESHES_PER_RELEASE = 20

_PRIVATE = re.compile(r"#[A-Za-z_$][A-Za-z0-9_$]*")
_INTERNALS = ("[[Scopes]]", "[[TargetFunction]]", "[[BoundThis]]", "[[BoundArgs]]")


class ScriptError(Exception):
    """The agent's own code threw."""


class Status(Struct):
    asked: int = 0
    queries: int = 0
    trials: int = 0
    watched: int = 0
    version: int = 0
    signature: int | None = None
    # It can ask the inspector by itself for what is watched.
    has_session: bool = False
    # What is watched was not brought up to date as the request said.
    is_behind: bool = False
    # Of functions that are yet to be described.
    sources: Annotated[list[Annotated[str, Meta(max_length=2000)]], Meta(max_length=MAX_SOURCES)] = field(
        default_factory=list
    )
    # `Date.now()` in the app.
    clock: float = 0.0
    # Candidates for the model, as JSON, while they wait for a plan.
    report: str | None = None
    # Mounts that nothing is known to hold.
    weak: int = 0


class _Watched(Struct):
    version: int
    array: Json
    objects: list[Json]
    refreshes: int = 0
    # Where private fields are all that is watched: the script that reads them.
    script: str | None = None


class RemoteAgent:
    """Its methods raise `DevToolsError` once the document is gone."""

    def __init__(self, session: Session, planner: Planner, handle: str) -> None:
        """`handle` names the global by which the agent is reached."""
        self.planner = planner
        self.status = Status()
        # The time that the last refresh took in the app.
        self.refresh_ms = 0.0
        self._status_at = 0.0
        self.handle = handle
        self._token = secrets.token_hex(4)
        self._session = session
        self._object = ""
        self._watched: _Watched | None = None
        self._reads_privates = True
        self._lexicals: list[str] = []
        self._lexicals_at = float("-inf")

    async def install(self, settings: Json, guard: str) -> Self:
        """Installs nothing unless the expression `guard` holds."""
        expression = f"{guard} ? {installer({**settings, 'handle': self.handle})} : null"
        agent = await self._evaluate(expression, "agent", includeCommandLineAPI=True)
        if "objectId" not in agent:
            raise DevToolsError("the page has navigated")
        self._object = agent["objectId"]
        await self.find_lexicals()
        return self

    def clock(self) -> float:
        """The time in the app, in milliseconds."""
        return self.status.clock + (time.time() - self._status_at) * 1000

    async def ask(self, operation: str, limit_ms: int, /, **fields: Any) -> str:
        """Empty if the agent needs `serve` first. Unlike `call`, this is stopped if a proxy's trap never returns."""
        if script := self._script():
            # Only the console's mode may name a private field outside its class. Nothing waits for this.
            self._session.post("Runtime.evaluate", self._evaluating(script, "scratch", replMode=True))
        is_refreshed = bool(script) or self.status.has_session
        request = literal(literal({"op": operation, "caller": self._token, "is_refreshed": is_refreshed, **fields}))
        reply = (await self._evaluate(f"{self.handle}.agent.deref().ask({request})", timeout=limit_ms)).get("value")
        if not reply:
            return ""
        status, _, answer = str(reply).partition("\n")
        self.status, self._status_at = wire.decode(status, Status), time.time()
        return answer

    async def was_stuck(self) -> bool:
        """After `ask` was stopped: whether the object that it was in hangs again, and so is left alone from now on."""
        is_proxy = (await self.call("suspect")).get("subtype") == "proxy"
        timeout_ms = PROXY_TIMEOUT_MS if is_proxy else OBJECT_TIMEOUT_MS
        try:
            await self._evaluate(f"{self.handle}.agent.deref().retrySuspect()", timeout=timeout_ms)
        except (DevToolsError, ScriptError):
            return True
        return False

    async def call(
        self, method: str, *arguments: Json, wait: bool = False, as_user: bool = False, group: str = "scratch"
    ) -> Json:
        """Runs in this agent's document or not at all. `as_user` gives the page user activation."""
        command, fields = self._calling(method, arguments, wait=wait, group=group)
        return _result(await self._session.send(command, fields | {"userGesture": as_user}))

    def post(self, method: str, *arguments: Json) -> None:
        self._session.post(*self._calling(method, arguments))

    async def run_as_read(self, function: str, timeout_ms: int) -> Json | None:
        """The result of a function on the handle, or None if V8 stopped it short of a side effect."""
        reply = await self._session.send(
            "Runtime.evaluate",
            self._evaluating(f"{self.handle}.{function}()", "scratch", throwOnSideEffect=True, timeout=timeout_ms),
        )
        return None if "exceptionDetails" in reply else _argument(reply["result"])

    async def refresh(self) -> None:
        """Brings up to date what the agent cannot read by itself: closures and private fields."""
        began, watched = time.monotonic(), self._watched
        if self.status.weak:
            # Only a collection tells whether the app still has these.
            self.release("scratch")
            await self._session.send("HeapProfiler.collectGarbage")
        if self._script() or self.status.has_session:
            self.refresh_ms = (time.monotonic() - began) * 1000 if self.status.weak else 0.0
            return
        if watched and (watched.version != self.status.version or watched.refreshes >= REFRESHES_PER_RELEASE):
            self.release("watched")
            watched = self._watched = None
        if self.status.watched:
            watched = self._watched = watched or _Watched(self.status.version, *await self._list("watched", "watched"))
            watched.refreshes += 1
            layouts = await self._inspect(watched.array, watched.objects)
            watched.script = self._reading_privates(watched.version, layouts)
        self.refresh_ms = (time.monotonic() - began) * 1000 if self.status.watched or self.status.weak else 0.0

    async def find_lexicals(self) -> bool:
        """Tells the agent the names of top-level `let`, `const` and `class`, and says whether there were new ones."""
        if time.monotonic() < self._lexicals_at + LEXICALS_EVERY_S:
            return False
        self._lexicals_at = time.monotonic()
        names = (await self._session.send("Runtime.globalLexicalScopeNames"))["names"][:MAX_LEXICALS]
        if names == self._lexicals:
            return False
        getters = ", ".join(f"[{literal(name)}]: () => {name}" for name in names if keys.root(name).startswith(name))
        await self._evaluate(f"{self.handle}.agent.deref().learnLexicals({{{getters}}})")
        self._lexicals = names
        return True

    async def serve(self) -> None:
        """Answers what the last reply asked."""
        if self.status.is_behind:
            # An older V8 lacks the means, and a name that two of an object's classes declare is ambiguous.
            if self._script():
                self._reads_privates = False
            await self.refresh()
        if sources := self.status.sources:
            work = map(described, sources)
            functions = await asyncio.to_thread(list, work) if len(sources) > MANY_SOURCES else list(work)
            self.post("learnFunctions", {"value": to_builtins(functions)})
        if self.status.asked:
            await self._inspect(*await self._list("takeAsked", "scratch"))
        if self.status.queries:
            for prototype in (await self._list("takeQueries", "scratch"))[1][:4]:
                query = {"prototypeObjectId": prototype["objectId"], "objectGroup": self._group("scratch")}
                found = await self._session.send("Runtime.queryObjects", query)
                self.post("inspector.learnInstances", prototype, _argument(found["objects"]))
        if text := self.status.report:
            report = wire.decode(text, Report)
            plan = (
                await asyncio.to_thread(self.planner.plan, report)
                if len(text) > LARGE_REPORT
                else self.planner.plan(report)
            )
            self.post("takePlan", {"value": to_builtins(plan)})
        if self.status.trials:
            passed: list[bool] = []
            deadline = time.monotonic() + TRIALS_S
            while len(passed) < self.status.trials and (len(passed) < MIN_TRIALS or time.monotonic() < deadline):
                passed.append(await self._try(len(passed)))
            self.post("learnTrials", {"value": passed})
        self.release("scratch")

    def release(self, group: str) -> None:
        self._session.post("Runtime.releaseObjectGroup", {"objectGroup": self._group(group)})

    def close(self) -> None:
        self.post("close")
        for group in ("scratch", "watched", "agent"):
            self.release(group)

    def _reading_privates(self, version: int, layouts: list[list[str]]) -> str | None:
        """V8 takes a private name outside its class only at a script's top level, so this declares nothing."""
        fields = [(i, name) for i, names in enumerate(layouts) for name in names]
        if len(fields) > MAX_PRIVATE_FIELDS or not all(layouts) or not all(_PRIVATE.fullmatch(n) for _, n in fields):
            return None
        inspector = f"{self.handle}.agent.deref().inspector"
        values = "".join(f", {inspector}.watched()[{i}].{name}" for i, name in fields)
        return f"{inspector}.learnPrivates({version}, {literal(layouts)}{values})"

    def _script(self) -> str | None:
        """Brings all that is watched up to date with no trip of its own, if that can be done."""
        watched = self._watched
        return watched.script if watched and watched.version == self.status.version and self._reads_privates else None

    async def _try(self, number: int) -> bool:
        with suppress(DevToolsError):
            return await self.run_as_read(f"trials[{number}]", TRIAL_TIMEOUT_MS) is not None
        return False

    async def _list(self, method: str, group: str) -> tuple[Json, list[Json]]:
        """An array that the agent hands over, and its items."""
        array = _argument(await self.call(f"inspector.{method}", group=group))
        items = (await self._properties(array))["result"]
        return array, [_argument(item["value"]) for item in items if item["name"].isdigit()][:MAX_QUESTIONS]

    async def _inspect(self, array: Json, objects: list[Json]) -> list[list[str]]:
        """Gives the names of what it has handed over for each."""
        layouts, values = [], []
        for reply in await asyncio.gather(*(self._properties(each, nonIndexedPropertiesOnly=True) for each in objects)):
            internals = [each for each in reply.get("internalProperties", ()) if each["name"] in _INTERNALS]
            fields = [each for each in reply.get("privateProperties", ())[:MAX_PRIVATE_FIELDS] if "value" in each]
            layouts.append([each["name"] for each in (*internals, *fields)])
            values += [_argument(each["value"]) for each in (*internals, *fields)]
        self.post("inspector.learn", array, {"value": layouts}, *values)
        return layouts

    async def _properties(self, remote: Json, **options: bool) -> Json:
        if "objectId" not in remote:
            return {"result": []}
        asked = {"objectId": remote["objectId"], "ownProperties": True, **options}
        return await self._session.send("Runtime.getProperties", asked)

    async def _evaluate(self, expression: str, group: str = "scratch", **options: Any) -> Json:
        return _result(await self._session.send("Runtime.evaluate", self._evaluating(expression, group, **options)))

    def _evaluating(self, expression: str, group: str, **options: Any) -> Json:
        return {"expression": expression, "objectGroup": self._group(group), "silent": True, **options}

    def _calling(
        self, method: str, arguments: Iterable[Json], *, wait: bool = False, group: str = "scratch"
    ) -> tuple[str, Json]:
        return "Runtime.callFunctionOn", {
            "objectId": self._object,
            "functionDeclaration": f"function (...values) {{ return this.{method}(...values) }}",
            "arguments": list(arguments),
            "awaitPromise": wait,
            "objectGroup": self._group(group),
            "silent": True,
        }

    def _group(self, name: str) -> str:
        return f"{self.handle}.{name}"


def _argument(remote: Json) -> Json:
    """A remote object in the form that passes it back."""
    return next(({name: remote[name]} for name in ("objectId", "unserializableValue", "value") if name in remote), {})


def _result(reply: Json) -> Json:
    if details := reply.get("exceptionDetails"):
        raise ScriptError(str(details.get("exception", {}).get("description", details["text"]))[:600])
    result: Json = reply["result"]
    return result
