"""Secrets inside text, and secrets that are known from elsewhere."""

import pytest

from nsp_server.model.errors import NspError
from nsp_server.redaction.known import MAX_REMEMBERED
from nsp_server.redaction.redactor import Redactor
from nsp_server.redaction.text import scrub

TOKEN_STARTS = ("sk_nsp_", "rk_live_", "sk-", "ghp_", "ghr_", "github_pat_", "glpat-", "xoxb-", "AIza")


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("User{name='ann', password='open sesame'}", "User{name='ann', password='[redacted]'}"),
        ('<user name="ann" password="sesame"/>', '<user name="ann" password="[redacted]"/>'),
        ("{'api_key': 'sesame', 'page': 2}", "{'api_key': '[redacted]', 'page': 2}"),
        ('{"password": "a \\" b", "page": 2}', '{"password": "[redacted]", "page": 2}'),
        ('{"API Key" : "sesame"}', '{"API Key" : "[redacted]"}'),
        ('{"pin": 1234 }', '{"pin": [redacted] }'),
        ("db_password = s3same\nport = 5", "db_password = [redacted]\nport = 5"),
        ("secret: s3same\nport: 5", "secret: [redacted]\nport: 5"),
        ("Server=db;Password=sesame;Pooling=true", "Server=db;Password=[redacted];Pooling=true"),
        ("Authorization: Basic YW5uOnNlc2FtZQ\r\nHost: a", "Authorization: [redacted]\r\nHost: a"),
        ("Cookie: theme=dark; id=sesame\nHost: a", "Cookie: [redacted]\nHost: a"),
        *((f"use {start}{'a1' * 12} here", "use [redacted] here") for start in TOKEN_STARTS),
        (f'{{"password": "{"a b" * 500}", "page": 2}}', '{"password": "[redacted]", "page": 2}'),
        (f"?token={'a1' * 500}&page=2", "?token=[redacted]&page=2"),
        ("card 4111 1111 1111 1111 was declined", "card [redacted] was declined"),
    ],
)
def test_a_secret_inside_text_is_hidden_and_the_rest_is_kept(text, shown):
    assert scrub(text) == shown == scrub(shown)


@pytest.mark.parametrize(
    "text",
    [
        "Password: required",
        "Top secret: the plan for Tuesday",
        '{"max_tokens": 4096, "key": "a-long-key-of-a-table-row"}',
        "if (password === other) return Token::new(1)",
        "https://auth.example:8443/token?page=2",
        "order 4111 1111 1111 1112, id 41111111-1111-1111-1111-111111111111",
    ],
)
def test_ordinary_text_is_kept(text):
    assert scrub(text) == text


@pytest.mark.parametrize(
    "unit",
    [
        "password=",
        "password: x ",
        'token="\\',
        "pin: '",
        "cookie: ",
        "authorization: ",
        "eyJ",
        "://a:",
        " 4111",
        "key=",
    ],
)
def test_hostile_text_takes_no_more_than_a_pass(unit):
    """Anything quadratic would run into the suite's time limit."""
    assert scrub(unit * 100_000 + "\n'\"\nlast").endswith("last")


def test_a_password_that_was_seen_as_it_was_typed_is_hidden_whole():
    redactor, password = Redactor(), "hunter2-and-the-rest"
    for length in range(len(password) + 1):
        redactor.hide(password[:length], "form.password")
    assert redactor.message(f"wrong: {password}.") == "wrong: [redacted]."


def test_tokens_that_rotate_do_not_push_out_the_password():
    redactor = Redactor()
    redactor.hide("hunter2-planted", "user.password")
    for number in range(3 * MAX_REMEMBERED):
        redactor.hide(f"rotating-{number}-token", f"tokens{number % 7}")
    assert redactor.message(f"hunter2-planted rotating-{number}-token") == "[redacted] [redacted]"


def test_a_callers_own_secret_cannot_split_the_apps():
    redactor = Redactor()
    redactor.hide("hunter2-planted", "user.password")
    redactor.arguments({"password": "door-7/h"}, "")
    assert redactor.message("door-7/hunter2-planted") == "door-7/[redacted]"


def test_a_plain_word_is_hidden_only_where_it_stands_alone():
    redactor = Redactor()
    redactor.hide("mint")
    redactor.hide(4821)
    assert redactor.text("é \udcff mint, minted, spearmint") == "é \udcff [redacted], minted, spearmint"
    assert redactor.value([4821, 48210]) == ["[redacted]", 48210]


def test_many_secrets_in_many_strings_take_one_pass():
    redactor = Redactor()
    for number in range(MAX_REMEMBERED):
        redactor.hide(f"secret-{number}-x", f"place{number}")
    values = {f"notes[{number}]": f"see secret-{number % MAX_REMEMBERED}-x" for number in range(100_000)}
    assert list(redactor.copies(values, str).values()) == ["see [redacted]"] * len(values)


@pytest.mark.parametrize("record", [("name", "value"), ("Key", "Value"), ("_name", "_value"), ("type", "value")])
def test_a_value_in_a_result_is_judged_by_the_name_beside_it(record):
    secret, plain = ({record[0]: name, record[1]: "sesame"} for name in ("password", "colour"))
    assert Redactor().value(plain) == plain
    assert Redactor().value(secret) == secret | {record[1]: "[redacted]"}


def test_a_token_that_is_a_maps_key_is_hidden_in_results_and_messages():
    token = "9f8e7d6c5b4a39281706"
    redactor = Redactor()
    assert token not in repr(redactor.value({token: "ann"}, redactor.topic_of("getSessions", {})))
    redactor.note_names(f'app.sessions["{token}"].user')
    assert token not in repr((redactor.value({token: "ann"}), redactor.message(f"{token} has expired")))


def test_a_parameter_is_as_secret_as_its_own_name_or_its_calls():
    redactor = Redactor()
    given = {"pin": 1234, "to": "sesame", "days": 3}
    assert redactor.arguments(given, redactor.topic_of("setToken", given)) == {
        "pin": "[redacted]",
        "to": "[redacted]",
        "days": 3,
    }


def test_methods_run_on_an_object_with_a_secretive_name_and_never_on_a_secret():
    state = {"app.auth.user": "ann", "app.passwords.ann": "[redacted]", "app.link": "db://[redacted]@host"}
    Redactor().check_instance("app.auth", state)
    for key in ("app.passwords", "app.link", "app.past.the.cut.apiKey"):
        with pytest.raises(NspError, match="names a secret"):
            Redactor().check_instance(key, state)
