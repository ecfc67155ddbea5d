"""The blocking client against a scripted channel, for replies that a healthy daemon rarely gives."""

from concurrent.futures import ThreadPoolExecutor

import grpc
import grpc_testing
import pytest
from msgspec import msgpack

from nsp_client import BlockingClient, NSPConnectionError, NSPInvalidRequestError
from nsp_client.v1 import service_pb2
from nsp_client.v1.state_pb2 import SubstrateState

SERVICE = service_pb2.DESCRIPTOR.services_by_name["SubstrateService"]


@pytest.fixture
def channel(monkeypatch):
    channel = grpc_testing.channel([SERVICE], grpc_testing.strict_real_time())
    monkeypatch.setattr(grpc, "insecure_channel", lambda *_: channel)
    return channel


@pytest.fixture
def background():
    with ThreadPoolExecutor(1) as pool:
        yield pool.submit


def answer(channel, method, reply, code=grpc.StatusCode.OK):
    metadata, request, call = channel.take_unary_unary(SERVICE.methods_by_name[method])
    assert ("x-substrate-key", "sk_nsp_test") in metadata
    call.terminate(reply, (), code, "")
    return request


def page(values, token=""):
    state = SubstrateState(app_id="v8-0123456789ab", packed_objects=msgpack.encode(values))
    return service_pb2.GetStateResponse(state=state, next_page_token=token)


@pytest.fixture
def session(channel, background):
    opening = background(BlockingClient("sk_nsp_test", "127.0.0.1:1").attach, 42)
    assert answer(channel, "GetState", page({"app.first": 1}, "more")).pid == 42
    assert answer(channel, "GetState", page({"app.second": 2})).page_token == "more"
    return opening.result(10)


def test_pages_are_joined(session):
    assert session.state.objects == {"app.first": 1, "app.second": 2}


def test_a_lost_answer_to_an_action_is_never_retried_and_says_so(session, channel, background):
    acting = background(session.execute, "send")
    request = answer(channel, "Execute", None, grpc.StatusCode.UNAVAILABLE)
    assert (request.app_id, request.HasField("verify")) == ("v8-0123456789ab", False)
    with pytest.raises(NSPConnectionError, match="may or may not have run"):
        acting.result(10)


def test_a_parameter_that_cannot_travel_is_refused_before_sending(session):
    with pytest.raises(NSPInvalidRequestError, match="cannot be sent"):
        session.execute("send", {"when": object()})
