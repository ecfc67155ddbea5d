"""Confidence is coverage: the screen is the witness, and spelling and settings earn nothing."""

import pytest

from nsp_server.engine.confidence import Confidence, ranked
from nsp_server.engine.intake import Intake
from nsp_server.model.actions import ActionSchema
from nsp_server.model.capture import Capture, Cut, Shown
from nsp_server.redaction.redactor import Redactor
from nsp_server.signatures.loader import parse
from tests.support.states import flatten

USERS = [["ada", "ada@example.com", "3 days ago"], ["bo", "bo@example.com", "just now"]]
TIPS = [["Press Enter to add"], ["Click twice to edit"]]


class App:
    def __init__(self, bindings=""):
        text = f'name = "App"\n[match]\nruntime = "v8"\nhas = "app"\n{bindings}'
        self.signature = parse(text, "test.toml") if bindings else None
        self.redactor = Redactor()
        self.intake, self.confidence, self.state = Intake(self.redactor), Confidence(self.redactor.text), None

    def read(self, tree, shown=None, **more):
        old, new = self.state or {}, flatten("app", tree)
        changed = {key: value for key, value in new.items() if key not in old or old[key] != value}
        capture = Capture(full=self.state is None, values=changed, removed=list(old.keys() - new), shown=shown, **more)
        self.confidence.update(capture, self.intake.admit(capture, self.signature, old), self.intake, old)
        self.state = new
        return self.confidence.figure


def rows(*texts, number=1):
    return Shown(number, [[text] for text in texts])


@pytest.mark.parametrize(
    ("tree", "shown"),
    [
        ({"swatches": [{"r": 1, "g": 2, "b": 3}]}, []),
        ({"count": 0}, None),
        ({"users": [{"name": "ada"}, {"name": "bo"}]}, [Shown(1, USERS, is_table=True)]),
        ({"orders": [{"id": 7, "who": "Ada"}, {"id": 9, "who": "Bo"}]}, [rows("Order 7 for ADA", "Order 9 for BO")]),
        ({"stock": {"Oat milk": 2, "Rye bread": 1}}, [rows("Oat milk", "Rye bread")]),
        ({"todos": []}, [Shown(1, TIPS)]),
        ({"todos": ["Milk"]}, [rows("Milk"), Shown(2, TIPS), Shown(3, USERS, is_labels=True)]),
    ],
)
def test_a_model_that_holds_what_is_shown_opens_every_gate(tree, shown):
    app = App()
    assert (app.read(tree, shown), app.confidence.unread) == (1, ())


@pytest.mark.parametrize(
    ("tree", "shown"),
    [
        ({"pageSize": 20, "queue": []}, [Shown(1, USERS, is_table=True)]),
        ({"retries": 3}, [rows("Invoice 1", "Invoice 2", "Invoice 3")]),
        ({"config": {"routes": ["/", "/users"]}, "MAX_SIZE": 4, "port": 80}, None),
        ({"retries": 3}, [Shown(0, [[f"Paragraph {letter}"] for letter in "abcdefghijk"], is_loose=True)]),
    ],
)
def test_a_missed_model_opens_none_and_says_what_is_missing(tree, shown):
    app = App()
    assert app.read(tree, shown) < 0.4
    assert app.confidence.unread


def test_half_of_the_rows_is_half_the_confidence():
    app = App()
    assert app.read({"todos": ["Milk", "Eggs"]}, [rows("Milk", "Eggs"), Shown(2, USERS, "Users", True)]) == 0.5
    assert [each.what for each in app.confidence.unread] == ["The table `Users` on the screen"]


def test_a_model_that_stops_following_the_screen_loses_it_until_it_catches_up():
    app, todos = App(), ["Milk", "Eggs", "Rice"]
    assert app.read({"todos": todos}, [rows(*todos)]) == 1
    assert app.read({"todos": todos}, [rows(*todos, "Soap")]) == 0.75
    assert app.read({"todos": [*todos, "Soap"]}) == 1


def test_a_screen_that_lags_behind_the_model_costs_nothing():
    app = App()
    app.read({"todos": ["Milk"]}, [rows("Milk")])
    app.read({"todos": ["Milk", "Eggs"]})
    assert app.read({"todos": []}, [rows("Milk", "Eggs")]) == 1


def test_rows_are_judged_again_when_discovery_lets_go_of_their_source():
    app = App()
    app.read({"todos": ["Milk", "Eggs"], "retries": 3}, [rows("Milk", "Eggs")])
    assert app.read({"retries": 3}, reasons={}) == 0


def test_what_cannot_be_read_counts_against_it():
    app = App()
    assert app.read({"title": "A"}, cuts=[Cut("app.other", "unreadable"), Cut("router", "machinery")]) == 0.5
    assert [each.what for each in app.confidence.unread] == ["app.other"]


def test_with_a_signature_it_is_the_share_of_required_bindings_that_resolve():
    app = App('[state]\n"app.title" = "a"\n"app.lost" = "b"\n[optional_state]\n"app.extra" = "c"')
    assert app.read({"title": 1}, [Shown(1, USERS, is_table=True)], unresolved=["app.extra"]) == 1
    assert app.read({"title": 1}, unresolved=["app.lost", "app.extra"]) == 0.5


def test_what_the_apps_controls_call_comes_first():
    found = [ActionSchema("a.log", origin="machinery"), ActionSchema("a.add"), ActionSchema("z.send", origin="control")]
    assert [(each.name, each.confidence) for each in ranked(found)] == [("z.send", 0.9), ("a.add", 0.7), ("a.log", 0.1)]
