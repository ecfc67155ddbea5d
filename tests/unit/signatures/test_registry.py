import os

import pytest

from nsp_server.model.apps import Candidate, Process, Runtime
from nsp_server.redaction.rules import Rules
from nsp_server.signatures import registry
from nsp_server.signatures.registry import BUILTIN, Registry


def signature(name):
    return f'name = "{name}"\n[match]\nruntime = "v8"\ntitle = "Mail*"\n'


def names(signatures):
    return [signature.name for signature in signatures.current()]


@pytest.fixture
def own(tmp_path, monkeypatch):
    monkeypatch.setattr(registry, "RECHECK_S", 0)
    return Registry(tmp_path, builtin=False)


def test_files_are_followed_as_they_come_change_and_go(own, tmp_path):
    assert names(own) == []
    (tmp_path / "b.toml").write_text(signature("B"))
    (tmp_path / "a.toml").write_text(signature("A"))
    assert names(own) == ["A", "B"]
    (tmp_path / "a.toml").write_text(signature("A, again"))
    assert names(own) == ["A, again", "B"]
    (tmp_path / "a.toml").unlink()
    assert names(own) == ["B"]


def test_a_replacement_of_the_same_size_and_date_is_seen(own, tmp_path):
    for file, name in (("a.toml", "A"), ("new", "B")):
        (tmp_path / file).write_text(signature(name))
        os.utime(tmp_path / file, (1, 1))
    assert names(own) == ["A"]
    (tmp_path / "new").replace(tmp_path / "a.toml")
    assert names(own) == ["B"]


def test_what_did_not_change_is_not_read_again(own, tmp_path):
    (tmp_path / "a.toml").write_text(signature("A"))
    first = own.current()
    assert own.current() is first
    (tmp_path / "b.toml").write_text(signature("B"))
    assert own.current()[0] is first[0]


def test_a_bad_file_names_its_line_and_stops_nothing_else(own, tmp_path, caplog):
    (bad := tmp_path / "a.toml").write_text(signature("A") + "oops\n")
    (tmp_path / "b.toml").mkdir()
    (tmp_path / "c.toml").symlink_to(tmp_path / "nowhere")
    (tmp_path / "d.toml").write_text(signature("D"))

    assert names(own) == names(own) == ["D"]
    assert own.faults[bad].startswith(f"{bad}:5: ")
    assert [record.fault for record in caplog.records].count(own.faults[bad]) == 1

    bad.write_text(signature("A"))
    assert names(own) == ["A", "D"]
    assert bad not in own.faults


def test_the_last_good_version_outlasts_a_typo(own, tmp_path):
    (path := tmp_path / "a.toml").write_text(signature("A"))
    assert names(own) == ["A"]
    path.write_text("name = ")
    assert (names(own), list(own.faults)) == (["A"], [path])
    path.unlink()
    assert (names(own), own.faults) == ([], {})


def test_an_editors_files_are_passed_over(own, tmp_path):
    for name in (".a.toml", ".#a.toml", "a.toml~", "a.toml.swp"):
        (tmp_path / name).write_text("oops")
    assert (names(own), own.faults) == ([], {})


def test_a_missing_folder_holds_nothing(tmp_path):
    assert Registry(tmp_path / "none", builtin=False).current() == []


def test_every_builtin_loads_and_comes_after_the_users(tmp_path):
    (tmp_path / "z.toml").write_text(signature("Mine"))
    everything = Registry(tmp_path)
    assert names(everything)[0] == "Mine"
    assert (len(everything.current()), everything.faults) == (1 + len(list(BUILTIN.glob("*.toml"))), {})


RULES = """[state]
"day.sales" = "till.rows"
"day.code" = "till.c"
[redact]
add = ["day.sales[].customer", "day.code"]
"""


@pytest.mark.parametrize(
    "content",
    [
        (signature("A") + RULES + "[actions.x]\ncal = 'x'").encode(),
        (signature("A") + RULES + "[views\n").encode(),
        (signature("A").replace("title", "titel") + RULES).encode(),
        (signature("A") + RULES.replace("[redact]", "[redcat]")).encode(),
        (signature("A") + RULES.replace("add", "ad")).encode(),
        (signature("A") + RULES.replace('code"]', "code")).encode(),
        (signature("É") + RULES).replace("\n", "\r\n").encode("cp1252"),
        (signature("A") + RULES).encode("utf-16"),
    ],
)
def test_a_file_that_has_never_loaded_still_hides_what_it_names(own, tmp_path, content):
    (tmp_path / "a.toml").write_bytes(content)
    rules = Rules(None, own.salvaged_rules(tab("Mail")))
    assert names(own) == []
    assert [rules.of(f"till.{key}") for key in ("rows[3].customer", "c", "rows[3].total")] == [True, True, None]
    assert bool(own.salvaged_rules(tab("Bank"))) == (b"titel" in content)


def tab(title):
    process = Process(1, 0, "chrome", ())
    return Candidate(runtime=Runtime.V8, runtime_name="", process=process, pid=1, name="", identity="", title=title)
