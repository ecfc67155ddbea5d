"""Signature notation, and the explanations of the kernel's refusals."""

import os

import pytest

from nsp_server.probes.native import declarations, writes
from nsp_server.probes.native.declarations import DeclarationError, DeclaredTypes
from nsp_server.probes.native.probe import NativeProbe
from nsp_server.probes.native.writes import Assignment
from nsp_server.system.linux import access
from tests.targets.native.programs import signature


def struct(type_, size=8):
    return {"size": size, "fields": {"part": {"offset": 0, "type": type_}}}


@pytest.mark.parametrize(
    ("table", "fault"),
    [
        ({"buildid": "1"}, "unknown field `buildid`"),
        ({"variables": {"a": {"type": "u8", "offset": -1}}}, ">= 0"),
        ({"structs": {"A": struct("u64[2]")}}, "`A.part` ends past"),
        ({"structs": {"A": struct("B"), "B": struct("A[1]")}}, "contains itself"),
        ({"structs": {"A": struct("Missing*")}}, "`Missing` is not a type"),
        ({"enums": {"E": {"type": "f32", "values": {}}}}, "needs an integer type"),
    ],
)
def test_declarations_that_cannot_be(table, fault):
    with pytest.raises(DeclarationError, match=fault):
        DeclaredTypes(declarations.parse(table))


def test_array_bounds_read_as_in_c():
    shape = DeclaredTypes(declarations.parse({})).shape("i16*[2][3]")
    assert (shape.count, shape.item.count, shape.size) == (2, 3, 48)


def assignments(call):
    text = f"[actions.a]\ncall = '{call}'\nparameters = [{{name='x', type='number'}}, {{name='y', type='number'}}]"
    return writes.assignments("a", signature(text).actions["a"])


def test_a_call_is_a_list_of_assignments():
    assert assignments('a.b[1] = $y; c = "p;q" ;d=-1.5;') == [
        Assignment("a.b[1]", "y"),
        Assignment("c", None, "p;q"),
        Assignment("d", None, -1.5),
    ]


@pytest.mark.parametrize("call", ["", "a", "a = $z", "a = open", "a($x)", "a = $x b = $y", "a += 1"])
def test_any_other_call_is_refused(call):
    with pytest.raises(DeclarationError, match="call of `a`"):
        assignments(call)


@pytest.mark.parametrize(
    ("scope", "theirs", "said"),
    [
        (1, {"Uid": "4321 4321 4321 4321"}, "another user (4321). Run the daemon as that user"),
        (1, {"Gid": f"{os.getgid()} 4321 4321 4321"}, "another group (4321)"),
        (1, {"CapPrm": "400"}, "capabilities that the daemon lacks"),
        (1, {}, "nsp launch -- COMMAND"),
        (2, {}, "CAP_SYS_PTRACE"),
        (3, {}, "reboot"),
        (None, {}, "seccomp"),
    ],
)
def test_a_denial_names_its_cause(scope, theirs, said, monkeypatch, tmp_path):
    monkeypatch.setattr(access, "PTRACE_SCOPE", tmp_path / "scope")
    monkeypatch.setattr(access.proc, "status", lambda pid: {} if pid == os.getpid() else theirs)
    monkeypatch.setattr(access.proc, "file", lambda pid, name: tmp_path / name)
    if scope:
        access.PTRACE_SCOPE.write_text(f"{scope}\n")
    assert said in access.why_denied(0)
    (finding,) = NativeProbe().diagnose()
    assert (finding.fix is not None) == (scope in (2, 3))
