"""Redaction of a state as it changes: by names, by neighbours, and by following a secret's value."""

import base64
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nsp_server.engine.intake import Intake
from nsp_server.model.actions import ActionSchema, Parameter
from nsp_server.model.capture import Capture
from nsp_server.model.ledger import Ledger
from nsp_server.model.secrets import REDACTED
from nsp_server.model.values import ABSENT, same
from nsp_server.redaction.redactor import Redactor
from nsp_server.signatures.loader import parse
from tests.support.states import FACETS, flatten

MATCH = 'name = "App"\n[match]\nruntime = "v8"\nhas = "app"\n'


class App:
    """Sends each new state as its difference from the last, as a probe does."""

    def __init__(self, signature=""):
        self.redactor, self.ledger, self.raw = Redactor(), Ledger(FACETS), None
        self.intake = Intake(self.redactor)
        self.signature = parse(MATCH + signature, "test.toml") if signature else None
        self.redactor.on_password = lambda: self.ledger.commit(self.intake.conceal(), (), FACETS)

    def become(self, passwords=(), **roots):
        old, raw = self.raw or {}, {k: v for root, tree in roots.items() for k, v in flatten(root, tree).items()}
        changed = {key: value for key, value in raw.items() if not same(old.get(key, ABSENT), value)}
        capture = Capture(self.raw is None, changed, [key for key in old if key not in raw], passwords=list(passwords))
        admitted = self.intake.admit(capture, self.signature, self.ledger.values)
        self.ledger.commit(admitted.values, admitted.removed, FACETS)
        self.ledger.conceal(admitted.concealed)
        self.raw = raw
        return self.hidden

    @property
    def hidden(self):
        return {key for key, value in self.ledger.values.items() if value != self.raw.get(key)}


@pytest.mark.parametrize(
    "tree",
    [
        *({name: "sesame"} for name in ("DB_PASSWORD_PROD", "passwordNew", "apiKeyV2", "aesKey", "stripeKey")),
        *({name: "sesame"} for name in ("PGPASSWORD", "secretBackup", "hmac_key", "smtpPass", "pwd2", "privkey")),
        {"passwordsByUser": {"admin": "sesame"}},
        *({name: {"ann": "sesame"}} for name in ("passwordMap", "tokensByUser", "apiKeys", "secrets")),
        *({name: "sesame"} for name in ("authTokenBackup", "proxyAuth", "twoFactorCode", "seedWords", "gpgKey")),
        {"basicAuth": "ann:sesame"},
        {"otp": {"code": "sesame"}},
        {"acmeKey": "sesame9Xk2Lq8Zr4"},
        {"headers": {"X-CSRF-Token-5CE": "sesame"}},
        {"headers": [["Authorization", "Basic sesame"]]},
        {"rawHeaders": ["Host", "shop", "X-Api-Key", "sesame-1", "Accept", "*/*"]},
        {"headers": [{"key": "Authorization", "values": ["sesame"]}]},
        {"argv": ["mysql", "--password", "sesame", "--verbose"]},
        {"xml": "<user><password>sesame</password></user>"},
        {"xml": '<add key="DbPassword" value="sesame"/>'},
        {"dsn": "root:sesame@tcp(db:3306)/shop"},
        {"storage": "AccountName=shop;AccountKey=sesame+a/b==;EndpointSuffix=core"},
        {"body": '{"otp": {"code": "sesame"}}'},
        {"body": json.dumps(json.dumps({"password": "sesame"}))},
        {"command": "curl -u ann:sesame https://shop"},
        {"upload": '--b\r\nContent-Disposition: form-data; name="user[password]"\r\n\r\nsesame\r\n--b--'},
        {"audit": [{"field": "password", "old": "", "new": "sesame"}]},
        {"patch": [{"op": "replace", "path": "/db/password", "value": "sesame"}]},
        {"stack": [{"ParameterKey": "DBPassword", "ParameterValue": "sesame"}]},
        {"options": [{"option_name": "smtp_pass", "option_value": "sesame"}]},
        {"query": {"columns": ["user", "password"], "rows": [["ann", "sesame"]]}},
        {"query": {"data": [["sesame", 1]], "fields": [{"name": "api_key"}, {"name": "id"}]}},
        {"sheet": [["user", "password"], ["ann", "sesame42"]]},
        {"csv": 'user,password,city\n"Lee, Ann",sesame,Oslo\n'},
        {"totpSeed": "sesame"},
        {"remote": "https://sesame9Xk2Lq8Z@git/shop.git"},
        {"broker": "amqp://guest:a/sesame@localhost/"},
    ],
)
def test_a_secret_is_hidden_alike_in_the_state_and_in_a_result(tree):
    app = App()
    assert len(app.become(app=tree)) == 1
    assert "sesame" not in repr((app.ledger.values, Redactor().value(tree)))


@pytest.mark.parametrize(
    "tree",
    [
        {"token": {"symbol": "ETH", "decimals": 18, "address": "0xC02aaA39b223FE8D0A0e5C4F27eAD9083C756Cc2"}},
        {"tokens": [{"type": "Identifier", "value": "total"}, "the", 15339]},
        {"boardingPass": {"seat": "14C", "gate": "B12", "passenger": "Ann"}},
        {"mapPin": {"label": "Home", "lat": 51.5}, "ledPin": 13, "pin": 7},
        {"designTokens": {"primary": "#ff00aa", "space": ["4px", "1.5rem"]}},
        {"fromToken": "USDC", "card": {"number": 7}, "otpChannel": "sms", "skiPass": {"code": "XK42"}},
        {"sku": "sk-2024-winter-boots-size-42"},
        {"prose": "The bearer responsibilities are those of a standard bearer internationally."},
        {"errors": {"password": "Too short"}, "passwordMinLength": 8, "forgotPassword": "Forgot it?"},
        {"columns": ["username", "password", "email"], "required": ["password", "confirmPassword"]},
        {"credentials": "same-origin", "cacheKey": "a9f3c2e17b", "tlsKey": "/etc/ssl/shop.key"},
        {"argv": ["psql", "--no-password", "--list"], "pixels": list(range(32, 127))},
        {"s3Key": "uploads/2024/a1b2c3.png", "i18nKey": "home.title2", "lex": {"token": "while"}},
        {"audit": {"field": "city", "old": "Oslo1", "new": "Lima2"}, "url": "http://localhost:8080/a/b@2x.png"},
        {
            "pairs": [["cookie", ""], ["x-b3-flags", "1"]],
            "query": {"columns": ["id", "password"], "rows": [["a1", None]]},
        },
    ],
)
def test_plain_data_with_a_secretive_name_is_shown(tree):
    assert not App().become(app=tree)
    assert Redactor().value(tree) == tree


@pytest.mark.parametrize("number", ["2223003122003222", "2221 0000 0000 0009", "378282246310005", "6200000000000005"])
def test_card_numbers_of_each_network(number):
    assert App().become(app={"entered": number, "log": f"card {number} declined"}) == {"app.entered", "app.log"}


def test_bytes_are_hidden_while_they_spell_a_secret():
    app, body = App(), list(b'{"user": "ann", "password": "sesame"}')
    assert not app.become(body=body[:20])
    assert len(app.become(body=body)) == len(body)
    assert len(app.become(body=[*body[:-3], *b'x"}'])) == len(body)
    assert not app.become(body=list(b'{"user": "ann"}'))
    assert Redactor().value({"type": "Buffer", "data": body}) == {"type": "Buffer", "data": REDACTED}


@pytest.mark.parametrize("pair", [lambda *both: [*both], lambda key, value: {"key": key, "value": value}])
def test_bytes_are_named_by_the_bytes_beside_them(pair):
    app, cookie = App(), list(b"theme=Hh72kkPq91zz")
    headers = [pair(list(b"accept"), list(b"text/html")), pair(list(b"cookie"), cookie)]
    assert len(app.become(headers=headers)) == len(cookie)
    assert str(cookie)[1:20] not in str(Redactor().value(headers))


@pytest.mark.parametrize("key", [b"Kk29ssLq01mmz", bytes(range(0, 256, 16))])
def test_a_secret_that_is_held_as_bytes_is_hidden_as_text(key):
    app = App()
    app.become(app={"SECRET_KEY": list(key)})
    for text in (key.hex(), repr(key), base64.b64encode(key).decode()):
        assert REDACTED in app.redactor.value(f"signing with {text}")


def test_a_column_is_hidden_once_it_has_a_secrets_name_and_past_a_cut():
    app, rows = App(), [["ann", "sesame"]]
    assert not app.become(table={"columns": ["user", "note"], "rows": rows})
    assert app.become(table={"columns": ["user", "password"], "rows": rows}) == {"table.rows[0][1]"}
    assert app.intake.admit_fetched(Capture(values={"table.rows[900][1]": "open"}))[0] == {
        "table.rows[900][1]": REDACTED
    }


def test_a_secret_default_is_hidden_in_what_the_function_says():
    app = App()
    app.intake.actions([ActionSchema("connect", (Parameter("password", "string", default_value="Dd91llWq72cc"),))])
    with app.redactor.calling():
        assert app.redactor.message("cannot log in with 'Dd91llWq72cc'") == "cannot log in with '[redacted]'"


@pytest.mark.parametrize(
    ("typed", "copy"),
    [
        ("Summer@2026!", "Summer%402026%21"),
        ("Summer@2026!", "Summer%402026!"),
        ("Summer@2026!", "U3VtbWVyQDIwMjYh"),
        ("open sesame", "open+sesame"),
        ('Sommer"ü2026', 'Sommer\\"\\u00fc2026'),
    ],
)
def test_a_typed_password_is_hidden_however_it_is_encoded(typed, copy):
    app = App()
    app.become(sent=f"/login?p={copy}")
    app.redactor.hide(typed)
    assert app.ledger.values["sent"] == app.redactor.message(f"/login?p={copy}") == "/login?p=[redacted]"


def test_methods_that_would_spell_out_bytes_are_not_offered():
    app = App()
    app.become(app={"body": [1, 2], "aesKey": [1, 2, 3, 4], "cart": {"total": 1}})
    names = ["app.body.inspect", "app.body.hexSlice", "app.aesKey.readUInt8", "app.cart.inspect"]
    assert list(app.intake.actions([ActionSchema(name) for name in names])) == names[-1:]


def test_a_value_is_hidden_when_the_name_beside_it_changes():
    app = App()
    assert not app.become(field={"name": "note", "value": "sesame"}, pair=["-v", "open"])
    with app.ledger.baseline() as before:
        assert app.become(field={"name": "password", "value": "sesame"}, pair=["--token", "open"]) == {
            "field.value",
            "pair[1]",
        }
        assert "sesame" not in repr(before.changes())
    assert not app.become(field={"name": "note", "value": "hello"})


def test_a_copy_that_was_read_first_is_hidden_once_the_secret_is_known():
    app, state = App(), {"log": "tried hunter2-x", "again": "sunshine", "user": "sunshine"}
    assert not app.become(app=state)
    assert app.become(app=state, a={"token": "hunter2-x"}, b={"password": "sunshine"}) >= {"app.log", "app.again"}
    assert "app.user" not in app.hidden


@pytest.mark.parametrize("typed", ["cat", "sunshine", "open sesame", "Tr0ub4dor&3", 4821])
def test_what_a_password_field_holds_is_hidden_wherever_the_model_has_it(typed):
    app = App()
    app.become(form={"confirm": typed, "name": typed, "other": "concatenate"})
    app.redactor.hide(str(typed))
    assert app.hidden == {"form.confirm", "form.name"}
    assert app.become(later=[typed]) == {"later[0]"}


def test_a_password_that_a_person_types_hides_no_more_than_itself_in_the_end():
    app, password = App(), "paid-in-full"
    for end in range(len(password) + 1):
        hidden = app.become([password[:end]], form={"confirm": password[:end]}, order={"state": "paid", "row": "p"})
        assert "form.confirm" in hidden or not end
    assert hidden == {"form.confirm"}


@pytest.mark.parametrize("is_dispatched", [False, True])
@pytest.mark.parametrize("chosen", ["ORD-1", "ORD-10001", "ORD-10002", "ORD-1000", "shipped"])
def test_a_caller_cannot_hide_plain_data_by_calling_it_a_password(chosen, is_dispatched):
    app, orders = App(), ["ORD-1", "ORD-10001", "shipped"]
    app.become(orders=orders)
    with app.redactor.calling():
        assert app.redactor.arguments({"password": chosen}, "") == {"password": REDACTED}
        if is_dispatched:
            app.redactor.dispatching()
        assert app.redactor.message(f"wrong: {chosen}") == "wrong: [redacted]"
        stored = {"password": chosen} if is_dispatched else {}
        assert app.become(orders=["ORD-10002", *orders], user=stored) <= {"user.password"}
    assert app.redactor.value(chosen) == app.redactor.text(chosen) == chosen


def test_a_callers_pin_that_the_app_stores_is_hidden_in_later_messages():
    app = App()
    app.become(rooms=["Room 1204"])
    with app.redactor.calling():
        app.redactor.arguments({"pin": "4821"}, "")
        app.redactor.dispatching()
        app.become(user={"pin": "4821"})
    assert app.redactor.message("4821 has expired") == "[redacted] has expired"


def test_a_dispatched_password_is_hidden_where_the_app_puts_it():
    app = App()
    with app.redactor.calling():
        app.redactor.arguments({"password": "Tr0ub4dor&3"}, "")
        app.redactor.dispatching()
    assert app.become(log=["tried Tr0ub4dor&3"]) == {"log[0]"}


@pytest.mark.parametrize("rule", ["day.sales[].{}", "day.sales[*].{}", "*.sales[*].{}"])
def test_a_signatures_rule_follows_the_value_to_its_other_keys(rule):
    rules = [rule.format("customer"), rule.format("discount"), "day.code"]
    app = App(f'[state]\n"day.sales" = "till.rows"\n"day.code" = "till.c"\n[redact]\nadd = {json.dumps(rules)}')
    sales = [{"customer": f"Customer {number}", "discount": 5, "items": 5} for number in range(3000)]
    till = {"rows": sales, "c": 7, "last": "Customer 3", "next": {"customer": "Nobody"}}
    app.become(till=till)
    hidden = app.become(till=till, day={"sales": sales, "code": 7})
    assert {key for key in hidden if key.startswith("till")} == {
        *(f"till.rows[{number}].{name}" for number in range(3000) for name in ("customer", "discount")),
        *("till.c", "till.last"),
    }
    past_cut = Capture(values={"till.rows[9000].customer": "Bo", "till.rows[9000].items": 1})
    assert list(app.intake.admit_fetched(past_cut)[0].values()) == [REDACTED, 1]


@pytest.mark.parametrize("is_known_later", [False, True])
def test_a_signatures_rule_follows_the_value_into_a_maps_keys(is_known_later):
    app, totals = App('[redact]\nadd = "sales[].customer"'), {"Ann Lee": 5, "Shop": 9}
    if is_known_later:
        app.become(sales=[], totals=totals)
    sales = [{"customer": name} for name in ("Ann Lee", "customer")]
    for amount in (5, 6):
        app.become(sales=sales, totals=totals | {"Ann Lee": amount})
        assert "Ann" not in repr((app.ledger.values, app.redactor.value(totals)))
        assert list(app.ledger.values.values()).count(amount) == 1
    app.become(sales=sales, totals={"Shop": 9})
    assert app.ledger.values.keys() == app.raw.keys()


def test_a_rule_for_a_maps_ids_holds_however_a_key_spells_them():
    app = App('[redact]\nadd = "staff[*].pay"')
    assert len(app.become(staff={"u1234": {"pay": 1}, "7": {"pay": 2}})) == 2


_ITEMS = st.sampled_from(["password", "--token", "note", "sesame", "", 7, None])
_RECORDS = st.fixed_dictionaries({}, optional={"name": _ITEMS, "key": _ITEMS, "value": _ITEMS | st.lists(_ITEMS)})


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.lists(_ITEMS | _RECORDS, max_size=4), min_size=2, max_size=4))
def test_a_state_reached_by_changes_hides_all_that_a_first_read_would(states):
    app = App()
    for state in states:
        assert app.become(app=state) >= App().become(app=state)
        assert app.ledger.values.keys() == app.raw.keys()
