"""The worker process: it answers jobs from standard input until that closes."""

import json
import math
import sys
from pathlib import Path

import _quickjs
import msgspec

from nsp_server import system
from nsp_server.expression.messages import LENGTH, Evaluation, Job, Patch
from nsp_server.expression.rewrite import rewritten
from nsp_server.model import keys
from nsp_server.model.marks import NO_MARK
from nsp_server.model.values import INT64_MIN, UINT64_MAX, Value, float_name

CPU_SECONDS = 0.4
# Fetched data earns more time, so that an expression can go through all of it.
CPU_SECONDS_PER_FETCHED_VALUE = 5e-6
MEMORY_BYTES = 1024 * 1024 * 1024

_PARTS = ("tree", "notes", "secret", "typed", "place", "identity", "collections", "view", "result", "realm", "evaluate")


def _tagged(value: Value) -> Value:
    """Every list and map gets a tag, so that no data can pass for one."""
    kind = type(value)
    if kind is int:
        return value if abs(value) <= 2**53 else ["bigint", str(value)]
    if kind is float:
        return value if math.isfinite(value) else ["number", float_name(value)]
    if kind is list:
        return ["list", [_tagged(item) for item in value]]
    if kind is dict:
        return ["map", [[name, _tagged(item)] for name, item in value.items()]]
    return value


def _untagged(value: Value) -> Value:
    match value:
        case ["bigint", digits]:
            return int(digits) if len(digits) < 21 and INT64_MIN <= int(digits) <= UINT64_MAX else digits
        case ["number", text]:
            return float(text)
        case ["list", items]:
            return [_untagged(item) for item in items]
        case ["map", entries]:
            return {name: _untagged(item) for name, item in entries}
    return value


def _steps(*patches: Patch) -> list[Value]:
    steps: list[Value] = []
    for patch in patches:
        unmarked = (key for group in patch.marks if group.mark == NO_MARK for key in group.keys)
        steps += (("fetched", keys.split(key)) for key in patch.fetched)
        steps += (("unmark", keys.split(key)) for key in unmarked)
        steps += (("remove", keys.split(key)) for key in patch.removed)
        steps += (("uncut", keys.split(key)) for key in patch.uncut)
        steps += (("set", keys.split(key), _tagged(value)) for key, value in patch.values.items())
        steps += (("cut", keys.split(cut.path), (cut.kind, cut.size)) for cut in patch.cuts)
        for group in patch.marks:
            if group.mark != NO_MARK:
                steps.append(("with", None, msgspec.to_builtins(group.mark)))
                steps += (("mark", keys.split(key)) for key in group.keys)
    return steps


class Sandbox:
    def __init__(self) -> None:
        self._context = _quickjs.Context()
        self._context.set_memory_limit(MEMORY_BYTES)
        folder = Path(__file__).with_name("sandbox")
        parts = "\n".join((folder / f"{name}.js").read_text("utf-8") for name in _PARTS)
        entry = self._context.eval(f"(() => {{ 'use strict'; {parts}\n; lockDown(); return [prepare, evaluate]; }})()")
        pick = self._context.eval("(list, index) => list[index]")
        self._prepare, self._evaluate = pick(entry, 0), pick(entry, 1)

    def answer(self, job: Job) -> Evaluation:
        question = job.question
        before = None if question.before is None else _steps(*question.before)
        fetched = _steps(*question.fetched)
        prepared = {
            "syncs": [(sync.mirror, sync.reset, _steps(sync.patch)) for sync in job.syncs],
            "forget": job.forget,
            "fixed_fields": job.fixed_fields,
            "fetched": fetched,
            "before": before,
            "names": _tagged(question.names),
            "about_names": _steps(question.about_result or Patch()),
            "fixed_result": question.about_result is not None,
            "wants_touched": question.wants_touched,
            "expression": question.expression,
            "rewritten": rewritten(question.expression),
        }
        # Unlike msgspec, this can write the lone surrogates that a name may have.
        self._prepare(json.dumps(prepared, separators=(",", ":"), check_circular=False))
        seconds = CPU_SECONDS + CPU_SECONDS_PER_FETCHED_VALUE * (len(fetched) + len(before or ()))
        self._limit(seconds)
        try:
            evaluation = msgspec.json.decode(self._evaluate(), type=Evaluation)
        except (_quickjs.JSException, MemoryError):
            return Evaluation(fault="It needs too much time or memory. Make it simpler.")
        finally:
            self._limit(None)
        evaluation.value = _untagged(evaluation.value)
        evaluation.reads = [(key, _untagged(value)) for key, value in evaluation.reads]
        return evaluation

    def _limit(self, seconds: float | None) -> None:
        self._context.set_time_limit(seconds or -1)
        # For a built-in, which QuickJS cannot interrupt. Not by the clock, or a busy machine would make it fail.
        system.limit_cpu_time(seconds + 0.15 if seconds else 0)


def main() -> None:
    system.ignore_interrupts()
    sandbox = Sandbox()
    jobs = msgspec.msgpack.Decoder(Job)
    source, sink = sys.stdin.buffer, sys.stdout.buffer
    while header := source.read(LENGTH.size):
        reply = msgspec.msgpack.encode(sandbox.answer(jobs.decode(source.read(*LENGTH.unpack(header)))))
        sink.write(LENGTH.pack(len(reply)) + reply)
        sink.flush()


if __name__ == "__main__":
    main()
