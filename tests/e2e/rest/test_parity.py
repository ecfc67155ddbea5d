"""One scenario suite, run on a fresh app over each surface. What the two see must be the same."""

import json
import re

import grpc
import pytest
from google.protobuf import json_format
from google.protobuf.message import Message
from google.rpc.error_details_pb2 import ErrorInfo
from grpc_status import rpc_status

from nsp_client.v1 import service_pb2, service_pb2_grpc
from nsp_client.values import fill_map, from_message
from tests.e2e.rest.support import Rest, mail_signature, new_key, node_mail
from tests.support.daemon import Daemon

THREAD = {"thread_id": "thread_7af2b3"}
REPLY = {"action": "send_reply", "parameters": THREAD | {"body": "Grüße", "cc": ["a", {"b": [1, 2.5, None]}]}}
ODDITIES = "Object.assign(pigeon.messages[0], {score: NaN, low: -Infinity, big: 2n ** 63n, tags: [], none: null})"

# Each is a method, its request, and the HTTP status and the code or outcome that it must end in.
SCENARIOS = {
    "attach": ("Attach", {}, 200, None),
    "list": ("ListApps", None, 200, None),
    "read": ("GetState", {"fresh": True}, 200, None),
    "read a prefix": ("GetState", {"prefix": "inbox.emails[1]."}, 200, None),
    "schema": ("GetSchema", {}, 200, None),
    "verify": ("Verify", {"expression": "inbox.unread_count > 0"}, 200, None),
    "verify in vain": ("Verify", {"expression": "inbox.unred_count", "timeout_ms": 100}, 200, None),
    "read action": ("Execute", {"action": "get_thread", "parameters": THREAD}, 200, "succeeded"),
    "reversible": ("Execute", {"action": "mark_read", "parameters": {"email_id": "msg_18821af4"}}, 200, "succeeded"),
    "dry run": ("Execute", REPLY | {"dry_run": True}, 200, "succeeded"),
    "irreversible": ("Execute", REPLY | {"idempotency_key": "once"}, 200, "succeeded"),
    "its repeat": ("Execute", REPLY | {"idempotency_key": "once"}, 200, "succeeded"),
    "unverified": ("Execute", REPLY | {"verify_expression": "false", "verify_timeout_ms": 100}, 200, "unverified"),
    "app throws": ("Execute", {"action": "archive", "parameters": {"email_id": "gone"}}, 200, "failed"),
    "reused key": ("Execute", {"action": "get_thread", "idempotency_key": "once"}, 400, "invalid_request"),
    "bad parameter": ("Execute", {"action": "archive", "parameters": {"email_id": 7}}, 400, "invalid_request"),
    "out of range": ("Verify", {"expression": "true", "timeout_ms": 30_001}, 400, "invalid_request"),
    "bad syntax": ("Verify", {"expression": "inbox.("}, 400, "invalid_expression"),
    "wrong key": ("GetState", {"key": "wrong"}, 401, "unauthorized"),
    "missing scope": ("Execute", REPLY | {"key": "reader"}, 403, "forbidden"),
    "no such app": ("GetState", {"window_id": "none"}, 404, "app_not_found"),
    "no such action": ("Execute", {"action": "archve"}, 404, "action_not_available"),
    "precondition": ("Execute", REPLY | {"precondition": "inbox.sent_count === 0"}, 412, "precondition_failed"),
    "too deep": ("Execute", {"action": "a", "parameters": {"a": json.loads("[" * 25 + "]" * 25)}}, 413, "too_large"),
    "not confirmed": ("Execute", REPLY | {"verify": False}, 422, "irreversible_not_confirmed"),
    "read again": ("GetState", {}, 200, None),
    "journal": ("ListJournal", None, 200, None),
    "detach": ("Detach", {}, 200, None),
}
ROUTES = {
    "ListApps": "GET /apps",
    "GetState": "GET /state",
    "GetSchema": "GET /schema/{pid}",
    "ListJournal": "GET /journal",
    "Attach": "POST /attach",
    "Detach": "POST /detach",
    "Verify": "POST /verify",
    "Execute": "POST /action",
}
VARIES_BY_RUN = ("_at", "_ms", "pid", "capture_id", "action_id", "cursor", "sequence", "cache_hit", "poll_cycles")
ONLY_IN_ONE = {"total", "trial", "satisfied", "raw_return", "state_delta", "added", "removed", "packed_objects"}
# REST alone must hide a newer runtime from the vendor's client.
ONLY_IN_ONE.add("runtime_name")


def over_rest(daemon, method, request, key):
    verb, path = ROUTES[method].split()
    if "{pid}" in path:
        path = path.format(pid=request.pop("pid"))
    with Rest(daemon, key) as rest:
        reply = rest.get(path, params=request) if verb == "GET" else rest.post(path, json=request)
    answer = reply.json()
    if "outcome" in answer:
        del answer["message"]
    return reply.status_code, answer


def over_grpc(daemon, method, request, key):
    parameters = request.pop("parameters", None)
    message = getattr(service_pb2, f"{method}Request")(**request)
    if parameters:
        fill_map(message.parameters, parameters)
    with grpc.insecure_channel(daemon.target) as channel:
        call = getattr(service_pb2_grpc.SubstrateServiceStub(channel), method)
        try:
            answer = as_json(call(message, metadata=[("x-substrate-key", key)]))
        except grpc.RpcError as error:
            code = ErrorInfo.FromString(rpc_status.from_call(error).details[0].value).reason
            return None, {"code": code, "message": error.details()}
    return None, next((answer[name] for name in ("app", "state", "result", "verification") if name in answer), answer)


def as_json(value, field=None):
    """A message as REST would spell it, by rule and not by the gateway's code."""
    if isinstance(value, Message):
        if value.DESCRIPTOR.name == "Value":
            return json.loads(json.dumps(from_message(value)), parse_constant=str)
        if value.DESCRIPTOR.name == "Timestamp":
            return json_format.MessageToJson(value)
        return {
            f.name: None if f.has_presence and not value.HasField(f.name) else as_json(getattr(value, f.name), f)
            for f in value.DESCRIPTOR.fields
        }
    if hasattr(value, "items"):
        return {key: as_json(item) for key, item in value.items()}
    if hasattr(value, "append"):
        return [as_json(item) for item in value]
    if field and field.enum_type:
        prefix = field.enum_type.values[0].name.removesuffix("UNSPECIFIED")
        return field.enum_type.values_by_number[value].name.removeprefix(prefix).lower()
    return value


def comparable(value, names):
    if isinstance(value, list):
        return [comparable(item, names) for item in value]
    if isinstance(value, dict):
        # proto3 cannot tell an empty list or string from a missing one.
        unset = {name for name in ("allowed_values", "next_page_token", "continued_keys") if not value.get(name)}
        return {
            name: comparable(item, names)
            for name, item in value.items()
            if not name.endswith(VARIES_BY_RUN) and name not in ONLY_IN_ONE | unset
        }
    if isinstance(value, str):
        for actual, stand_in in names.items():
            value = value.replace(actual, stand_in)
        return re.sub(r"\d+ (ms|poll cycles?)", "a while", value)
    return value


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    def run(surface):
        with (
            node_mail(then=ODDITIES) as app,
            Daemon(tmp_path_factory.mktemp("home"), [app.pid], signature=mail_signature()) as daemon,
        ):
            keys = {None: daemon.key, "wrong": "sk_nsp_wrong", "reader": new_key(daemon, "reader")}
            seen = {}
            for name, (method, fields, _, _) in SCENARIOS.items():
                request = {} if fields is None else fields | {"pid": app.pid}
                seen[name] = surface(daemon, method, request, keys[request.pop("key", None)])
        _, attached = seen["attach"]
        names = {attached["app_id"]: "APP_ID", attached["identity"]: "SCRIPT", f"pid {app.pid}": "pid PID"}
        return {name: (status, comparable(answer, names)) for name, (status, answer) in seen.items()}

    return run(over_rest), run(over_grpc)


@pytest.mark.parametrize("name", SCENARIOS)
def test_both_surfaces_give_the_same(runs, name):
    (status, by_rest), (_, by_grpc) = (run[name] for run in runs)
    assert (status, by_rest.get("code") or by_rest.get("outcome")) == SCENARIOS[name][2:]
    assert by_rest == by_grpc
