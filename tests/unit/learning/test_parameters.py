import pytest

from nsp_server.learning.parameters import Parameters
from nsp_server.model.steps import DoneStep, Step

ROW = {"within": "{{payee}}"}


@pytest.mark.parametrize(
    ("role", "name", "asked", "saved"),
    [
        ("link", "2024-02-03", None, ROW),
        ("button", "Edit entry 17", None, {"name": "Edit entry", **ROW}),
        ("button", "Delete", None, {"name": "Delete", "exact": True, **ROW}),
        ("button", "Delete", "delete", {"name": "Delete", "exact": True, **ROW}),
        ("button", "Pay now, due Monday", "Pay now", {"name": "Pay now", **ROW}),
        ("combobox", "Account: Bank Wallet", None, {"name": "Account", **ROW}),
        ("checkbox", "Select Bakery", None, {"name": "Select {{payee}}", "exact": True}),
        ("option", "Shops | Food | Bakery", "Bakery", {"name": "{{payee}}", **ROW}),
    ],
)
def test_a_name_is_saved_without_what_other_data_would_change(role, name, asked, saved):
    step = Step("screen.click", {"target": {"role": role, "name": name}})
    done = DoneStep(step, rows={"target": ["Bakery"]}, asked={"target": asked} if asked else {})
    [general] = Parameters({"payee": "Bakery"}, "").generalised([done])
    assert general.parameters["target"] == {"role": role, **saved}
