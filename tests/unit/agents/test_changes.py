import pytest

from nsp_client import FieldChange
from nsp_client.agents import outcomes
from nsp_client.agents.changes import told
from tests.unit.agents.states import inbox, state_of


def report(old, new, clues=None):
    before, after = state_of(old).objects, state_of(new).objects
    fields = [
        FieldChange(key, before.get(key), after.get(key), key not in before, key not in after)
        for key in before | after
        if before.get(key, ...) != after.get(key, ...)
    ]
    # The daemon sends no more than this.
    return [str(change) for change in told(fields[:1000], before, after, clues)]


def test_a_row_put_before_a_thousand_others_is_one_row():
    new = inbox(1000)
    new["inbox"]["emails"].insert(0, {"id": "n", "from": [], "subject": "News", "is_read": True})
    (line,) = report(inbox(1000), new)
    assert line.startswith('inbox.emails[0]: inserted {id: "n", ') and '"News"' in line


A, B, C = ({"title": title, "done": False} for title in "abc")


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ([], [A], ['rows[0]: inserted {title: "a", done: false}']),
        ([A], [], ['rows[0]: removed {title: "a", done: false}']),
        ([A, B, C], [B, C], ['rows[0]: removed {title: "a", done: false}']),
        ([A, B, C], [C, A, B], ["rows[0]: moved from [2]"]),
        ([A, B], [A, B | {"done": True}], ["rows[1].done: false → true"]),
        ([A, B], [A, B | {"note": "x"}], ['rows[1].note: (new) → "x"']),
        ([1, 2, 3], [0, 1, 2], ["rows[0]: inserted 0", "rows[2]: removed 3"]),
        (
            [{"id": 1, "cards": [A]}],
            [{"id": 1, "cards": [B, A]}],
            ['rows[0].cards[0]: inserted {title: "b", done: false}'],
        ),
    ],
)
def test_a_change_to_a_list_is_told_by_rows(old, new, expected):
    assert report({"rows": old}, {"rows": new}) == expected


def test_what_the_action_caused_comes_first_and_clocks_last():
    old = {"app": {"updatedAt": 1, "count": 1, "rows": [A, B]}}
    new = {"app": {"updatedAt": 2, "count": 2, "rows": [A, B | {"title": "Buy milk"}]}}
    keys = [line.partition(":")[0] for line in report(old, new, {"title": "Buy milk"})]
    assert keys == ["app.rows[1].title", "app.count", "app.updatedAt"]


def test_a_large_change_is_bounded_and_puts_counters_first():
    fields = [FieldChange(f"rows[{n}].text", "a" * 900, "b" * 900, False, False) for n in range(999)]
    lines = outcomes.changed(told([*fields, FieldChange("count", 5, 4, False, False)]), 1500)
    assert len("\n".join(lines).encode()) <= 1500
    assert lines[0] == "count: 5 → 4" and lines[-1].endswith("more changes")
