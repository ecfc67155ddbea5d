"""`nsp doctor`."""

import logging
from collections.abc import Iterator

import typer

from nsp_client import BlockingClient, NSPAuthError, NSPInvalidRequestError
from nsp_client.home import Home
from nsp_server.cli.output import Exit, Json, print_json, safe, styled
from nsp_server.config import load_config
from nsp_server.model.errors import SetupError
from nsp_server.probes.interface import Finding, Probe
from nsp_server.signatures.registry import Registry
from nsp_server.store.database import open_database


def _files(home: Home) -> Iterator[Finding]:
    try:
        load_config(home.config)
        if home.database.exists():
            open_database(home.database).close()
        yield Finding("NSP_HOME", str(home.path))
    except SetupError as error:
        yield Finding("NSP_HOME", str(home.path), str(error))
    registry = Registry(home.signatures)
    yield Finding("signatures", f"{len(registry.current())} loaded; yours go in {home.signatures}")
    for fault in registry.faults.values():
        yield Finding("signatures", fault, "Correct that line; the file is read again when you save it.")


def _daemon() -> Finding:
    try:
        with BlockingClient(timeout=3) as client:
            if client.ping():
                return Finding("daemon", "running, and it accepts the key")
    except NSPAuthError as error:
        return Finding("daemon", str(error), "Set NSP_API_KEY to the key that the daemon was started with.")
    except NSPInvalidRequestError as error:
        return Finding("daemon", str(error), "Correct NSP_TARGET, or unset it.")
    return Finding("daemon", "not running", "Start it with `nsp serve`.")


def _diagnosis(probe: Probe) -> list[Finding]:
    try:
        return probe.diagnose()
    except OSError as error:
        # The other probes' findings are still wanted.
        return [Finding(type(probe).__name__, f"could not be checked: {error}", "Repair or remove what it names.")]


def doctor(as_json: Json = False) -> None:
    """Check the set-up and each probe, and print the fix for what is amiss.

    Exits with 1 if a file in NSP_HOME is at fault. A probe that lacks a tool only affects its own runtime.
    """
    from nsp_server.probes.registry import all_probes

    # Each fault that would be logged is a finding.
    logging.disable()
    files = list(_files(Home()))
    findings = [*files, _daemon(), *(finding for probe in all_probes() for finding in _diagnosis(probe))]
    if as_json:
        print_json(findings)
    else:
        width = max(len(finding.subject) for finding in findings)
        for finding in findings:
            mark = styled("fix", "yellow") if finding.fix else styled("ok ", "green")
            typer.echo(f"{mark} {finding.subject:{width}}  {safe(finding.detail)}")
            if finding.fix:
                typer.echo(f"    {'':{width}}  → {safe(finding.fix)}")
    if any(finding.fix for finding in files):
        raise typer.Exit(Exit.NEGATIVE)
