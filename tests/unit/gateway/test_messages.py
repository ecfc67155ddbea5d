import json

from hypothesis import given, settings
from hypothesis import strategies as st

from nsp_server.engine.reading import WatchEvent
from nsp_server.gateway.messages import MAX_MESSAGE_BYTES, Messages
from nsp_server.model.apps import Runtime
from nsp_server.model.ledger import Ledger
from nsp_server.model.state import Delta, Facets, Snapshot, Stamp

FACETS = Facets("app", "App", 1, Runtime.V8)
STAMP = Stamp("capture", 0.0, 0, 0, 0, 0, "tier")

# JSON spells a control character in six bytes, so these lie on both sides of the limit.
texts = st.builds(str.__mul__, st.sampled_from(["x", "é", "\x01"]), st.sampled_from([1, 40_000, 170_000, 400_000]))
values = texts | st.sampled_from([None, 7, float("nan"), float("-inf")])
keys = st.sampled_from("abcdef")
captures = st.lists(st.tuples(st.dictionaries(keys, values, max_size=3), st.lists(keys, max_size=3)), max_size=8)


def events(captures):
    ledger = Ledger(FACETS)
    ledger.commit({}, [], FACETS)
    with ledger.baseline() as baseline:
        for changed, removed in captures:
            if not ledger.commit(changed, [key for key in removed if key not in changed], FACETS):
                continue
            common = {"facets": FACETS, "stamp": STAMP, "cache_hit": False, "sequence": ledger.sequence, "cursor": ""}
            delta = Delta(**common, contents=ledger.changes_since(ledger.sequence - 1), changed_facets=[])
            snapshot = Snapshot(**common, contents=ledger.contents())
            yield WatchEvent(delta, lambda snapshot=snapshot: snapshot, baseline.changes())
            baseline.restart()


@settings(max_examples=60)
@given(captures)
def test_a_message_fits_and_has_the_state_whenever_there_is_room(captures):
    messages = Messages(with_state=True)
    for event in events(captures):
        message = messages.encode(event)
        assert len(message) <= MAX_MESSAGE_BYTES
        # One that remembers nothing of earlier sizes always tries the state.
        assert message == Messages(with_state=True).encode(event)
        change = json.loads(message)
        assert set(change["changed_keys"]) == {*event.update.contents.values, *event.update.contents.removed}
        assert not change["complete"] or change["values"].keys() == event.update.contents.values.keys()


def test_numbers_that_json_lacks_are_strings_in_every_part():
    (event,) = events([({"a": float("nan"), "b": float("inf"), "c": None}, [])])
    change = json.loads(Messages(with_state=True).encode(event))
    afters = {field["path"]: field["after"] for field in change["changed_fields"]}
    assert change["values"] == change["state"]["objects"] == afters == {"a": "NaN", "b": "Infinity", "c": None}
