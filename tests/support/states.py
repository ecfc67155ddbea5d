"""States made by hand, for the parts that sit above a probe."""

from hypothesis import strategies as st

from nsp_server.model import keys
from nsp_server.model.apps import Runtime
from nsp_server.model.ledger import Ledger
from nsp_server.model.state import Facets

FACETS = Facets("app", "App", 1, Runtime.V8)

names = st.sampled_from(["a", "0", "length", "__proto__", "constructor", "a.b", 'q"', "", "]"]) | st.text(max_size=3)
scalars = st.none() | st.booleans() | st.integers(-(2**63), 2**64 - 1) | st.floats() | st.text(max_size=5)
trees = st.recursive(scalars, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(names, inner, max_size=3))


def flatten(key, value):
    if not (isinstance(value, list | dict) and value):
        return {key: value}
    children = enumerate(value) if isinstance(value, list) else value.items()
    return {leaf: item for name, child in children for leaf, item in flatten(keys.child(key, name), child).items()}


def become(ledger, facets=FACETS, **roots):
    """Commits the difference from the ledger's state to this one."""
    values = {key: value for root, tree in roots.items() for key, value in flatten(root, tree).items()}
    ledger.commit(values, [key for key in ledger.values if key not in values], facets)
    return ledger


def ledger_of(facets=FACETS, **roots):
    return become(Ledger(facets), facets, **roots)
