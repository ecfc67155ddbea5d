from types import SimpleNamespace

import pytest

from nsp_client import NSPInvalidRequestError, NSPNotFoundError
from tests.support.daemon import Daemon
from tests.targets.python.program import running

SHOP = "gallery.main.shop"


@pytest.fixture(scope="module")
def gallery(tmp_path_factory):
    with running("python", "gallery.py") as process:
        assert process.stdout.readline() == "ready\n"

        def run(line):
            print(line, file=process.stdin, flush=True)
            assert process.stdout.readline() == "ok\n"
            return session.refresh(fresh_probe=True).objects

        with Daemon(tmp_path_factory.mktemp("home"), [process.pid]) as daemon:
            session = daemon.blocking().wait_for_app(process.pid)
            yield SimpleNamespace(session=session, run=run, daemon=daemon)


def test_values_read_as_what_they_mean_and_none_of_the_apps_code_runs(gallery):
    objects = gallery.run("pass")
    expected = {
        "colour": "BLUE",
        "point.x": 1,
        "tag.label": "new",
        "order.total": 19.99,
        "order.due": "2027-03-01",
        "pair.right": 2.0,
        "id": "00000000-0000-0000-0000-000000000007",
        "by_place[0].key[1]": 1,
        "by_place[0].value": "door",
        "samples[999]": 999,
        "frame.city[1]": "Lima",
        "frame.hot[1]": True,
        "trap[0]": 5,
        "local": "2030-01-01T00:00:00",
        'prices["0"]': 10,
        "twins[1].key": "a",
        "twins[1].value.first": 2,
    }
    assert {name: objects.get(f"{SHOP}.{name}") for name in expected} == expected
    assert gallery.session.verify(f"{SHOP}.samples[4999] === 4999 && {SHOP}.boxes[0].size === 3").passed
    assert not gallery.session.verify(f"!{SHOP}.lazy.rows", 100).passed
    assert gallery.run("pass")["gallery.ran"] == []


@pytest.mark.parametrize(
    ("truth", "can_tell"),
    [
        ("s.status === 'paid' && s.status === 'PAID' && s.by_status.PAID === 1", True),
        ("s.prices[0] === 10 && s.twins.size === 2", True),
        ("s.stock.tea === 2 && !s.stock.has('milk') && s.stock.get('milk') === undefined", True),
        ("s.stock.milk < 1", False),
        ("s.limits.x === 5", False),
        ("s.by_status.has('paid')", False),
        ("s.frame.shape !== undefined", False),
        ("s.order.due.year === 2027", False),
        ("s.local > '2000'", False),
    ],
)
def test_a_condition_says_what_python_would_or_cannot_tell(gallery, truth, can_tell):
    verdict = gallery.session.verify(f"(s => {truth})({SHOP})", 100)
    assert verdict.passed if can_tell else "cannot tell" in verdict.explanation


def test_a_new_order_is_seen_though_no_value_has_changed(gallery):
    for line, order in [("shop.lru = collections.OrderedDict(z=1, a=2)", "za"), ("shop.lru.move_to_end('z')", "az")]:
        gallery.run(line)
        assert gallery.session.verify(f"[...{SHOP}.lru.keys()].join('')").computed_value == order


def test_what_the_app_drops_is_freed_with_no_further_read(gallery):
    gallery.run("pass")
    wait = "import threading, weakref; ended = threading.Event(); weakref.finalize(shop.guests.pop(), ended.set)"
    assert f"{SHOP}.guests[1].label" not in gallery.run(f"{wait}; assert ended.wait(8)")


@pytest.mark.parametrize(
    ("line", "key", "value"),
    [
        ("shop.flag = True", "flag", True),
        ("shop.point.y = 4", "point.y", 4),
        ("shop.order.total = 5", "order.total", 5.0),
        ("shop.samples[3] = -1", "samples[3]", -1),
        ("shop.frame.loc[0, 'city'] = 'Rome'", "frame.city[0]", "Rome"),
        ("shop.boxes[0]['width'] = shop.boxes[0].pop('size')", "boxes[0].width", 3),
        ("shop.tag = [shop.tag.label]", "tag[0]", "new"),
    ],
)
def test_every_kind_of_change_is_seen(gallery, line, key, value):
    found = gallery.run(line)[f"{SHOP}.{key}"]
    assert (found, type(found)) == (value, type(value))


def test_arguments_become_what_the_annotations_ask_for(gallery):
    paint = gallery.session.actions[f"{SHOP}.paint"]
    assert paint.description == "Paints the shop."
    assert [(p.name, p.required) for p in paint.parameters] == [
        ("colour", True),
        ("at", False),
        ("coats", False),
        ("due", False),
    ]
    done = gallery.session.execute(paint.name, {"colour": "RED", "at": {"x": 8}, "due": "2030-01-02"})
    assert (done.result, gallery.session.get(f"{SHOP}.point.x")) == (["Colour", 1, 2030], 8)
    for wrong in ({"colour": "GREEN"}, {"colour": "RED", "coats": 1.5}, {"colour": "RED", "at": "here"}):
        with pytest.raises(NSPInvalidRequestError):
            gallery.session.execute(paint.name, wrong)


@pytest.mark.parametrize("action", ["gallery.sys.exit", f"{SHOP}.__init__", f"{SHOP}.__class__.mro", "gallery.main"])
def test_no_path_leads_out_of_the_app(gallery, action):
    with pytest.raises(NSPNotFoundError):
        gallery.session.execute(action)
