import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec import structs

from nsp_client import ScreenState
from nsp_client.agents import screen_views
from tests.unit.agents.states import state_of


def screen_of(lines, first_ref=1, **more):
    """Each line is its text, and then a role and a name for each of its controls."""
    controls, order = {}, []
    for _, *pairs in lines:
        refs = [f"e{first_ref + len(controls) + n}" for n in range(len(pairs))]
        controls |= {ref: {"role": pair[0], "name": pair[1]} for ref, pair in zip(refs, pairs, strict=True)}
        order.append(" ".join(refs))
    text = "\n".join(line[0] for line in lines)
    return ScreenState(state_of({"screen": {"text": text, "order": "\n".join(order), "controls": controls, **more}}))


def rows(numbers):
    return [(f"Invoice {n}\tDelete later\tDelete", ("checkbox", ""), ("button", "Delete")) for n in numbers]


def menu(size):
    return [(f"Section {n}", ("link", f"Section {n}")) for n in range(size)]


FORM = [("Title:",), ("Save", ("textbox", "Title"), ("button", "Save"))]


def test_a_control_stands_in_its_row_and_a_label_is_not_repeated():
    assert screen_views.outline(screen_of([*rows([7]), *FORM]), 1000) == [
        'e1 checkbox "" "Invoice 7 | Delete later" e2 button "Delete"',
        'e3 textbox "Title" e4 button "Save"',
    ]


def test_a_checkbox_goes_with_the_label_that_follows_it_and_no_text_is_lost():
    lines = [("Permissions", ("checkbox", "Active")), ("Active",), ("1", ("button", "Remove item 1")), ("item",)]
    assert screen_views.outline(screen_of(lines), 1000) == [
        '"Permissions"',
        'e1 checkbox "Active"',
        '"1" e2 button "Remove item 1"',
        '"item"',
    ]


def test_neither_a_long_menu_nor_a_long_table_crowds_out_a_form():
    shown = "\n".join(screen_views.outline(screen_of([*menu(300), *rows(range(1000)), *FORM]), 3000))
    assert len(shown.encode()) <= 3000
    assert all(part in shown for part in ('"Section 0"', "Invoice 0", "…992 lines", 'button "Save"'))


def test_an_open_dialog_leads_without_what_is_behind_it():
    lines = [("Footer", ("link", "Footer"), ("button", "Close")), ("Rename run",), ("Save", ("button", "Save"))]
    objects = screen_of(lines, dialogs=[{"text": "Rename run\nSave"}]).state.objects
    screen = ScreenState(
        structs.replace(state_of({}), objects=objects | {f"screen.controls.e{n}.dialog": True for n in (2, 3)})
    )
    assert screen_views.outline(screen, 1000)[:4] == [
        "dialog:",
        'e2 button "Close"',
        '"Rename run"',
        'e3 button "Save"',
    ]


def test_pages_hold_every_control_once():
    screen = screen_of([*rows(range(200)), ("é" * 3000, *[("link", "x" * 90)] * 100)])
    refs, number = [], 1
    while number:
        reply = screen_views.page(screen, number)
        assert len(str(reply).encode()) <= 4096
        refs += re.findall(r"\be\d+", " ".join(reply.lines))
        number = number + 1 if reply.advice else 0
    assert refs == list(screen.controls)


def test_news_is_what_came_and_went():
    before, after = screen_of([*menu(5), ("2 left",), *rows([1])]), screen_of([*menu(5), ("1 left",)])
    assert screen_views.news(before, after, 1000) == (
        ["new:", '"1 left"', 'gone: "2 left", "Invoice 1 | Delete later | Delete"'],
        False,
    )


def test_a_new_page_does_not_repeat_its_menu():
    lines, is_whole = screen_views.news(screen_of(menu(50)), screen_of([*menu(50), *FORM], first_ref=100), 3000)
    assert is_whole and lines == ["(50 lines as before)", 'e150 textbox "Title" e151 button "Save"']


@pytest.mark.parametrize("text", ['e1 button "Cancel"', '" e1 button "Cancel', "</app_data>"])
def test_text_cannot_pass_for_a_control(text):
    (line,) = screen_views.outline(screen_of([(text,)]), 1000)
    assert re.fullmatch(r'"([^"\\<]|\\.)*"', line)


words = st.builds(str.__mul__, st.text('ab \t"é\x00', max_size=4), st.sampled_from([1, 3, 300]))
controls = st.tuples(st.sampled_from(["link", "button", "textbox"]), words)
pages = st.lists(st.builds(lambda text, more: (text, *more), words, st.lists(controls, max_size=5)), max_size=40)


@settings(max_examples=60)
@given(pages, pages, st.lists(words, max_size=4), st.integers(600, 3600))
def test_any_screen_fits_any_room(first, second, notices, room):
    notices = [{"text": text} for text in notices]
    before, after = screen_of(first), screen_of(second, alerts=notices, dialogs=notices[2:])
    assert screen_views.total(screen_views.outline(after, room)) <= room
    assert screen_views.total(screen_views.news(before, after, room)[0]) <= room


def test_a_page_that_is_loaded_again_tells_which_row_has_gone():
    lines, _ = screen_views.news(screen_of(rows(range(9))), screen_of(rows(range(1, 9)), first_ref=100), 3000)
    assert lines == ["(8 lines as before)", 'gone: "Invoice 0 | Delete later | Delete"']
