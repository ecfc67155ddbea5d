"""Consent that the user gives outside an agent's client: for one app, and for a limited time."""

import os
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path
from urllib.parse import quote, unquote

from nsp_client.errors import NSPInvalidRequestError
from nsp_client.home import Home

DEFAULT_MINUTES = 15
MAX_MINUTES = 24 * 60
_SUFFIX = ".until"


class Grants:
    """Each is a file in NSP_HOME, named after the app's id, that holds the moment when it ends."""

    def __init__(self, home: Home | None = None) -> None:
        self._home = home or Home()

    def allow(self, app_id: str, minutes: int = DEFAULT_MINUTES) -> datetime:
        if not 1 <= minutes <= MAX_MINUTES:
            raise NSPInvalidRequestError(f"Consent lasts from 1 to {MAX_MINUTES} minutes.", "invalid_request")
        end = datetime.now(UTC).replace(microsecond=0) + timedelta(minutes=minutes)
        for folder in (self._home.path, self._home.grants):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        # A reader never sees half a file.
        descriptor, draft = tempfile.mkstemp(dir=self._home.grants)
        with os.fdopen(descriptor, "w") as file:
            file.write(end.isoformat())
        Path(draft).replace(self._file(app_id))
        return end

    def revoke(self, app_id: str) -> None:
        self._file(app_id).unlink(missing_ok=True)

    def until(self, app_id: str) -> datetime | None:
        """When the app's grant ends, if it has one that has not."""
        try:
            end = datetime.fromisoformat(self._file(app_id).read_text().strip()).astimezone(UTC)
        except (OSError, ValueError):
            return None
        return end if datetime.now(UTC) < end else None

    def current(self) -> dict[str, datetime]:
        app_ids = sorted(unquote(file.stem) for file in self._home.grants.glob(f"*{_SUFFIX}"))
        return {app_id: end for app_id in app_ids if (end := self.until(app_id))}

    def _file(self, app_id: str) -> Path:
        return self._home.grants / f"{quote(app_id, safe='')}{_SUFFIX}"
