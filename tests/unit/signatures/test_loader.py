import os
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nsp_server.signatures.loader import MAX_FILE_BYTES, SignatureError, load, parse
from nsp_server.signatures.model import Binding, matches
from tests.support.tools import ROOT

GOOD = """\
name = "Café mail"
discover = false

[match]
runtime = "v8"
url = "https://mail.example/*"
has = ["mail.store"]

[views]
inbox = ["*#inbox", "Inbox*"]
thread = "*#thread/*"

[state]
inbox.emails = "mail.store.emails"
"inbox.unread_count" = "mail.store.unread"

[optional_state]
draft = "mail.draft"

[actions.archive]
call = "mail.archive"
reversibility = "reversible_write"
parameters = [
  { name = "email_id", type = "string" },
  { name = "days", type = "number", default = 30, minimum = 1, maximum = 90 },
]
postcondition = "!inbox.emails.some(e => e.id === $params.email_id)"

[actions.send]
call = "mail.send"

[redact]
add = "inbox.emails[*].body"
"""


def test_a_file_is_read_whole():
    signature = parse(GOOD, "mail.toml")

    assert (signature.name, signature.discover, signature.match.has) == ("Café mail", False, ("mail.store",))
    assert signature.bindings == (
        Binding("inbox.emails", "mail.store.emails"),
        Binding("inbox.unread_count", "mail.store.unread"),
        Binding("draft", "mail.draft", required=False),
    )
    assert signature.redact.add == ("inbox.emails[*].body",)
    parameters = signature.actions["archive"].schema.parameters
    assert [(p.name, p.required, p.default_value) for p in parameters] == [
        ("email_id", True, None),
        ("days", False, 30),
    ]


def test_the_manuals_example_loads():
    example = re.search(r"```toml\n(.*?)```", (ROOT / "docs" / "signatures.md").read_text(), re.DOTALL)[1]
    assert list(parse(example, "till.toml").actions) == ["sell"]


def test_an_action_is_irreversible_unless_it_says_otherwise():
    actions = parse(GOOD, "mail.toml").actions
    assert [action.schema.reversibility for action in actions.values()] == ["reversible_write", "irreversible_write"]


@pytest.mark.parametrize(
    ("url", "title", "view"),
    [("https://a/#inbox", "", "inbox"), (None, "Inbox (3)", "inbox"), ("a#thread/7", "", "thread"), ("a", "b", None)],
)
def test_a_view_is_named_by_url_or_title(url, title, view):
    assert parse(GOOD, "mail.toml").view_of(url, title) == view


@pytest.mark.parametrize(
    ("right", "wrong", "advice"),
    [
        ('name = "Café mail"', 'name = " "', "is empty"),
        ("discover = false", 'discover = "no"', "Expected `bool`"),
        ("discover = false", "discover = False", "not TOML"),
        ('runtime = "v8"', 'runtime = "chrome"', "v8, jvm"),
        ('url = "https', 'urls = "https', "one of runtime, url, title"),
        ("[views]", "[view]", "unknown field `view`"),
        ('thread = "*#thread/*"', "thread = 3", "Expected `array`"),
        ('draft = "mail.draft"', "draft = 3", "quoted string"),
        ('draft = "mail.draft"', 'draft = ""', "quoted string"),
        ('draft = "mail.draft"', "draft = mail.draft", "not TOML"),
        ('draft = "mail.draft"', "draft = “mail.draft”", "not TOML"),
        ('draft = "mail.draft"', 'context = "mail.draft"', "cannot be a key"),
        ('draft = "mail.draft"', '"drafts[0]" = "mail.draft"', "cannot be a key"),
        ('draft = "mail.draft"', 'inbox.emails.first = "mail.draft"', "already covered by `inbox.emails`"),
        ('"reversible_write"', '"reversible"', "read, reversible_write, irreversible_write"),
        ('type = "string"', 'type = "str"', "string, number"),
        ('type = "number"', 'type = "int"', "string, number"),
        ("default = 30", 'default = "30"', "must be numbers"),
        ("default = 30", "defaults = 30", "one of name, type"),
        ("minimum = 1,", "minimum = 100,", "above its maximum"),
        ('name = "days"', 'name = "email_id"', "share a name"),
        ('call = "mail.send"', 'run = "mail.send"', "one of call"),
        ('add = "inbox', 'hide = "inbox', "one of add, exempt"),
    ],
)
def test_a_fault_names_its_line_and_the_remedy(right, wrong, advice):
    line = GOOD[: GOOD.index(right)].count("\n") + 1
    with pytest.raises(SignatureError, match=rf"^mail\.toml:{line}: .*{re.escape(advice)}"):
        parse(GOOD.replace(right, wrong), "mail.toml")


def test_a_file_that_would_match_every_app_is_refused():
    with pytest.raises(SignatureError, match=r"^a:2: this would match every app"):
        parse('name = "A"\n[match]\nruntime = "v8"', "a")


@pytest.mark.parametrize("saved", [GOOD.replace("\n", "\r\n").encode(), GOOD.encode("utf-8-sig")])
def test_a_file_saved_on_windows_reads_the_same(tmp_path, saved):
    (path := tmp_path / "mail.toml").write_bytes(saved)
    assert load(path) == parse(GOOD, str(path))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"\n" + GOOD.encode("cp1252"), ":2: the file is not UTF-8"),
        (GOOD.encode("utf-16"), ":1: the file is not UTF-8"),
        (b"#" * (MAX_FILE_BYTES + 1), "at most 1,000,000 bytes"),
        (b"a = " + b"[" * 100_000, "nested too deeply"),
        (b"a" + b".a" * 100_000 + b" = 1", "nested too deeply"),
        (b"a = " + b"9" * 5000, "not TOML"),
        (b"", "missing required field `name`"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_says_why(tmp_path, content, cause):
    (path := tmp_path / "mail.toml").write_bytes(content)
    with pytest.raises(SignatureError, match=cause):
        load(path)


def test_a_pipe_is_not_opened(tmp_path):
    os.mkfifo(tmp_path / "pipe.toml")
    with pytest.raises(SignatureError, match="not a regular file"):
        load(tmp_path / "pipe.toml")


@given(st.integers(0, len(GOOD)), st.integers(0, 20), st.text("[]{}=.,\"'#\n a1", max_size=4))
def test_any_slip_of_the_hand_gives_a_signature_or_a_line(start, cut, typed):
    try:
        assert parse(GOOD[:start] + typed + GOOD[start + cut :], "mail.toml").name
    except SignatureError as error:
        assert re.match(r"mail\.toml:\d+: ", str(error))


@given(st.text("ab*?[.", max_size=6), st.text("ab?[.\n", max_size=8))
def test_a_star_is_the_only_wildcard(pattern, text):
    plain = ".*".join(map(re.escape, pattern.split("*")))
    assert matches([pattern], text) == bool(re.fullmatch(plain, text, re.DOTALL))


def test_a_root_named_screen_is_renamed_in_keys_rules_and_conditions(tmp_path):
    (path := tmp_path / "kiosk.toml").write_text("""
        name = "Kiosk"
        match = { runtime = "v8", title = "Kiosk" }
        state = { screen.mode = "app.mode", screens = "app.all" }
        redact = { add = ["screen.pin"] }
        [actions.dim]
        call = "app.dim"
        reversibility = "reversible_write"
        postcondition = "screen.mode !== before.screen.mode && screens[0].screen === 'screen'"
    """)
    signature = load(path)
    assert {binding.key for binding in signature.bindings} == {"screen_.mode", "screens"}
    assert [*signature.redact.add] == ["screen_.pin"]
    condition = "screen_.mode !== before.screen_.mode && screens[0].screen === 'screen'"
    assert signature.actions["dim"].postcondition == condition
