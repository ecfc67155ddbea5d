"""The agents' copies, and the sandbox's, meet the same vectors in tests/contract/test_graph.py."""

import pytest

from nsp_client import tree
from nsp_server.model import keys
from tests.support.key_vectors import STEPS


@pytest.mark.parametrize("grammar", [keys, tree])
@pytest.mark.parametrize(("name", "step"), [*STEPS.items(), ("\ud83d", r'["\ud83d"]'), (7, "[7]")], ids=ascii)
def test_a_name_makes_its_step_and_is_read_back(grammar, name, step):
    assert grammar.join(["root", name, "end"]) == (key := f"root{step}.end")
    assert grammar.split(key) == ["root", name, "end"]
    assert keys.is_valid(key)
