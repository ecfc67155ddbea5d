"""Redaction, from a probe's capture to what clients see."""

import pytest

from nsp_server.engine.intake import Intake
from nsp_server.model.actions import ActionSchema
from nsp_server.model.capture import Capture
from nsp_server.redaction.redactor import Redactor
from nsp_server.redaction.rules import Rules
from nsp_server.signatures.loader import parse
from tests.support.states import flatten

JWT = "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxMjM0In0.c2lnbmF0dXJlLXBhcnQ"
MATCH = 'name = "App"\n[match]\nruntime = "v8"\nhas = "app"\n'


def admitted(tree, signature="", **capture):
    intake = Intake(Redactor())
    rules = parse(MATCH + signature, "test.toml") if signature else None
    return intake, intake.admit(Capture(full=True, values=flatten("app", tree), **capture), rules, {}).values


@pytest.mark.parametrize(
    "tree",
    [
        {"password": "s3cret"},
        {"userPasswd": "s3cret"},
        {"API_KEY": "s3cret"},
        {"accessToken": {"value": "s3cret"}},
        {"headers": {"Set-Cookie": "s3cret", "Authorization": "s3cret"}},
        {"headers": [{"name": "X-Api-Key", "value": "s3cret"}]},
        {"Settings": [{"Key": "password", "Value": "s3cret"}]},
        {"credentials": {"anything": "s3cret"}},
        {"link": "postgres://ann:s3cret@db/shop"},
        {"link": "https://shop/cb?state=1&access_token=s3cret#top"},
        {"blob": '{"user": "ann", "password": "s3cret"}'},
        {"pem": "-----BEGIN RSA PRIVATE KEY-----\ns3cret\n-----END RSA PRIVATE KEY-----"},
        {"note": f"signed in with {JWT}s3cret today"},
        {"password": "s3cret-l0ng-one", "history": ["typed s3cret-l0ng-one"]},
        {"sessions": {"s3cret9f8e7d6c5b4a39281": {"user": "ann"}}},
    ],
)
def test_a_secret_is_hidden_by_its_name_or_its_shape(tree):
    shown = repr(admitted(tree)[1])
    assert "s3cret" not in shown
    assert "[redacted" in shown


def test_numbers_that_are_secrets_are_hidden():
    values = admitted({"cardNumber": 4111111111111111, "pin": 1234, "entered": "4111 1111 1111 1111"})[1]
    assert set(values.values()) == {"[redacted]"}


def test_ordinary_data_is_left_alone():
    tree = {
        "token_count": 12,
        "max_tokens": 4096,
        "key": "row-7",
        "author": "Ann",
        "passengers": 3,
        "keyboard": "qwerty",
        "has_password": True,
        "password": "",
        "link": "https://shop/items?page=2&sort=price",
        "remote": "ssh://git@host/repo",
        "order": "4111111111111112",
    }
    assert admitted(tree)[1] == flatten("app", tree)


def test_a_signature_adds_and_exempts():
    rules = '[redact]\nadd = ["app.rows[*].salary"]\nexempt = ["app.token"]'
    values = admitted({"rows": [{"salary": 5, "age": 5}], "token": "ETH"}, rules)[1]
    assert values == {"app.rows[0].salary": "[redacted]", "app.rows[0].age": 5, "app.token": "ETH"}


def test_the_url_is_redacted_too():
    context = admitted({"title": 1})[0].context("https://mail/u/0/?token=s3cret#inbox", "Mail", None)
    assert (context.url, context.location) == ("https://mail/u/0/?token=[redacted]#inbox", "/inbox")


def test_a_forged_key_is_dropped():
    forged = {"context.url": "https://bank", "a); evil(": 1, "app.fine": 1}
    assert Intake(Redactor()).admit(Capture(full=True, values=forged), None, {}).values == {"app.fine": 1}


@pytest.mark.parametrize("method", ["get_CallSign", "getCallSign", "get_callsign"])
def test_a_signatures_rule_holds_for_the_fields_accessors(method):
    redactor = Redactor()
    redactor.rules = Rules(parse(MATCH + '[redact]\nadd = "Vehicle._callSign"', "test.toml"))
    topic = redactor.topic_of("__clr_invoke__", {"type": "Vehicle", "method": method})
    assert redactor.value(1.5, topic) == "[redacted]"
    assert redactor.arguments({"method": method, "args": [7]}, topic) == {"method": method, "args": "[redacted]"}
    assert redactor.value(1.5, redactor.topic_of("__clr_invoke__", {"method": "get_Altitude"})) == 1.5


def test_an_action_whose_path_holds_a_secret_is_not_offered():
    names = ['app.sessions["9f8e7d6c5b4a39281706"].end', 'app.rooms["9f8e7d6c5b4a39281706"].leave']
    assert list(Intake(Redactor()).actions([ActionSchema(name) for name in names])) == names[1:]
