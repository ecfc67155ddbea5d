"""Chooses the signature for a program, and settles what is read from it and what may be written."""

import sys
from collections.abc import Sequence
from contextlib import ExitStack
from typing import NamedTuple

from nsp_server.model import keys
from nsp_server.model.apps import Process
from nsp_server.model.errors import Code, NspError
from nsp_server.probes.native import declarations, paths, writes
from nsp_server.probes.native.declarations import DeclarationError, Declarations
from nsp_server.probes.native.pages import Memory, Pages, Tracing
from nsp_server.probes.native.paths import Path, Place
from nsp_server.probes.native.program import Program, Variables
from nsp_server.probes.native.runtimes import runtime_of
from nsp_server.probes.native.shapes import Hidden, MissingError, Reader, UnreadableError
from nsp_server.signatures.model import Signature

if sys.platform == "win32":
    from nsp_server.probes.native.windows import WindowsProgram as _Running
else:
    _Running = Program

_NOWHERE = Path(Place(Hidden(), 0), ["nothing"])


class Setup(NamedTuple):
    signature: Signature | None
    variables: dict[str, Path]
    discovered: dict[str, Path]
    bound: dict[str, Path]
    actions: dict[str, list[writes.Assignment]]
    write_through_pointers: bool = False


def reader_of(memory: Memory) -> Reader:
    """For one look at the program, outside any plan."""
    return Tracing(Pages[None](memory), keys.MAX_KEY_LENGTH)


def set_up(process: Process, memory: Memory, signatures: Sequence[Signature]) -> Setup:
    with ExitStack() as files:
        program = _Running(process, memory, files)
        for_other_builds = []
        for signature in signatures:
            try:
                declared = declarations.parse(signature.probe)
                if declared.variables and not declared.build_id:
                    raise DeclarationError(f'variables need `build_id`; this build has "{program.executable.pin}"')
                if declared.build_id and declared.build_id.lower() != program.executable.pin:
                    for_other_builds.append(f"{signature.path} is for the build {declared.build_id}")
                    continue
                found = program.variables(declared)
                if found.named and all(_exists(found, path, memory) for path in signature.match.has):
                    return _with_signature(signature, declared, found)
            except DeclarationError as error:
                raise _refused(f"{signature.path} does not fit this program: {error}. Correct the signature.") from None
        if for_other_builds:
            raise _refused(
                f"{for_other_builds[0]}, and this program is the build {program.executable.pin}, where the same "
                "offsets may mean other data. Check them against this build, then set `build_id` to it."
            )
        if runtime := runtime_of(process.exe):
            raise _refused(runtime[1])
        if not (found := program.variables(Declarations())).state:
            raise _refused(_nothing_to_read(program))
        return Setup(None, found.named, found.state, {}, {})


def _with_signature(signature: Signature, declared: Declarations, found: Variables) -> Setup:
    bound = {binding.key: _path(found, binding.source) for binding in signature.bindings}
    actions = {name: writes.assignments(name, action) for name, action in signature.actions.items()}
    discovered = found.state if signature.discover else {}
    return Setup(signature, found.named, discovered, bound, actions, declared.write_through_pointers)


def _path(found: Variables, source: str) -> Path:
    if not keys.is_valid(source):
        raise DeclarationError(f"`{source}` is not a variable's key, such as `config.ports[0]`")
    return paths.find(found.named, source) or _NOWHERE


def _exists(found: Variables, source: str, memory: Memory) -> bool:
    try:
        _path(found, source).locate(reader_of(memory))
    except (MissingError, UnreadableError):
        return False
    return True


def _nothing_to_read(program: Program) -> str:
    binary = program.executable
    if program.faults:
        cause = f"{binary.path.name} has no usable debug information: {program.faults[0]}"
    elif (binary.companion or binary).has(".debug_info"):
        cause = f"The debug information of {binary.path.name} has no global variable of the app's own"
    else:
        cause = f"{binary.path.name} has no debug information"
    if binary.has(".go.buildinfo"):
        build = "Keep its state in a package variable, build it with `go build` and no -s or -w (`go run` adds those)"
    elif b"rustc" in binary.section(".comment"):
        build = "Keep its state in a static, build it with `debug = true` and no `strip` in Cargo's profile"
    else:
        build = "Build it with -g (-g1 and -gsplit-dwarf omit variables)"
    return (
        f"{cause}. {build}, install its debug symbols, or declare its variables in a signature with "
        f'`build_id = "{binary.pin}"` (docs/native.md).'
    )


def _refused(message: str) -> NspError:
    return NspError(Code.ATTACH_REFUSED, message)
