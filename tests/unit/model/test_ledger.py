from hypothesis import given
from hypothesis import strategies as st

from nsp_server.model import keys, ledger
from tests.support.states import FACETS, become, ledger_of, names, trees


def texts(values):
    return {key: repr(value) for key, value in values.items()}


@given(st.lists(trees, min_size=1, max_size=6))
def test_any_snapshot_plus_the_delta_from_it_is_the_state(history):
    book, snapshots = ledger_of(), {}
    for tree in history:
        snapshots[book.sequence] = book.contents().values
        become(book, app=tree)
    for sequence, snapshot in snapshots.items():
        change = book.changes_since(sequence)
        caught_up = {key: value for key, value in (snapshot | change.values).items() if key not in change.removed}
        assert texts(caught_up) == texts(book.values)
    assert book.text == sum(len(key) + (len(value) if type(value) is str else 0) for key, value in book.values.items())


def test_only_a_change_takes_a_sequence_number():
    book = ledger_of(app={"ratio": float("nan"), "count": 1})
    assert become(book, app={"ratio": float("nan"), "count": 1}).sequence == 1
    assert become(book, app={"ratio": float("nan"), "count": True}).sequence == 2


def test_a_baseline_tells_added_from_removed_from_null_and_forgets_what_came_back():
    book = ledger_of(app={"gone": None, "back": 1, "nulled": 1})
    with book.baseline() as baseline:
        become(book, app={"back": 2})
        become(book, app={"back": 1, "nulled": None, "new": None})
    assert {(c.path, c.added, c.removed) for c in baseline.changes()} == {
        ("app.gone", False, True),
        ("app.nulled", False, False),
        ("app.new", True, False),
    }


def test_history_is_bounded_when_keys_keep_changing(monkeypatch):
    monkeypatch.setattr(ledger, "MAX_TOMBSTONES", 10)
    book = ledger_of()
    for number in range(100):
        book.commit({f"app.k{number}": 1}, [f"app.k{number - 1}"], FACETS)
    assert book.changes_since(1) is None
    assert book.changes_since(book.sequence - 1).removed == ["app.k98"]


def test_a_foreign_cursor_is_not_believed():
    book = ledger_of(app=1)
    assert book.sequence_of(book.cursor) == 1
    assert {book.sequence_of(cursor) for cursor in (ledger_of().cursor, f"{book.epoch}.9", f"{book.epoch}.²")} == {None}


@given(st.lists(names | st.integers(0, 10**6), max_size=5))
def test_a_key_splits_into_what_it_was_made_of(steps):
    key = keys.join(["app", *steps])
    assert keys.is_valid(key)
    assert keys.split(key) == ["app", *steps]


def test_a_reserved_root_gets_an_underscore():
    assert [keys.root(name) for name in ("context", "before", "class", "inbox")] == [
        "context_",
        "before_",
        "class_",
        "inbox",
    ]
