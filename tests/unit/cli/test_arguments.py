import grpc
import pytest

from nsp_client import ActionParameter, ActionSchema, NSPError, Reversibility
from nsp_client.errors import translate
from nsp_server.cli.arguments import parameters_from
from nsp_server.cli.output import reporting_errors


@pytest.mark.parametrize(
    ("text", "declared", "expected"),
    [
        *((text, None, text) for text in ("1.10", "12e3", "007", "-0", "12345678901234567890", "[draft] Plan", "")),
        *(
            (text, None, value)
            for text, value in (("1.5", 1.5), ("3", 3), ("False", False), ('"3"', "3"), ("[1]", [1]))
        ),
        ("1.10", "number", 1.1),
        ("42", "string", "42"),
        ("{name}", "string", "{name}"),
    ],
)
def test_a_word_becomes_a_number_only_if_that_loses_nothing(text, declared, expected):
    parameter = ActionParameter("x", declared or "number", True, "", None, None, None, None, declared is None)
    given = parameters_from([f"x={text}"], None, ActionSchema("f", "", "", Reversibility.READ, 1, [parameter]))["x"]
    assert (given, type(given)) == (expected, type(expected))


def test_faulty_json_is_not_sent_as_text():
    with pytest.raises(NSPError, match="looks like JSON"):
        parameters_from(['x={sku: "B-2"}'], None, None)


@pytest.mark.parametrize(
    ("code", "details", "is_action", "status"),
    [
        (grpc.StatusCode.DEADLINE_EXCEEDED, "Deadline Exceeded", True, 5),
        (grpc.StatusCode.UNAVAILABLE, "Socket closed", True, 5),
        (grpc.StatusCode.UNAVAILABLE, "failed to connect to all addresses; last error: refused", True, 4),
        (grpc.StatusCode.DEADLINE_EXCEEDED, "Deadline Exceeded", False, 4),
    ],
)
def test_an_action_with_no_answer_never_exits_as_if_nothing_ran(code, details, is_action, status):
    error = grpc.aio.AioRpcError(code, grpc.aio.Metadata(), grpc.aio.Metadata(), details)
    with pytest.raises(SystemExit) as ended, reporting_errors():
        raise translate(error, "127.0.0.1:7843", may_have_acted=is_action)
    assert ended.value.code == status
