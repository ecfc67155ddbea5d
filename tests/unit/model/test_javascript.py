import pytest

from nsp_server.model.javascript import variables_in, with_root_renamed


@pytest.mark.parametrize(
    ("expression", "variables"),
    [
        ("app.screen.width > 0 // $effects", {"app"}),
        ("screen.text.includes('$effects') && /before/.test(`${$params.a} $result`)", {"screen", "$params"}),
        ("({before, screen: 1}).screen;", {"before"}),
        ("$effects.requests.some(", {"$effects"}),
    ],
)
def test_only_real_uses_count_as_variables(expression, variables):
    assert variables_in(expression) == variables


def test_a_root_is_renamed_only_where_it_is_one():
    text = "screen.on !== before.screen.on && a.screen === {screen: 'é screen'}.screen && /screen/.test(`${screen.b}`)"
    assert with_root_renamed(text, "screen", "screen_") == (
        "screen_.on !== before.screen_.on && a.screen === {screen: 'é screen'}.screen && /screen/.test(`${screen_.b}`)"
    )
