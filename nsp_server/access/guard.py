"""The checks that stand before every request."""

import hmac
import time
from collections.abc import Iterator
from contextlib import contextmanager

from nsp_server.access.keys import OWNER, Key, KeyStore, Scope, digest
from nsp_server.config import Limits
from nsp_server.model.errors import Code, NspError


class Rate:
    """A token bucket for each key, one second deep."""

    def __init__(self, what: str, per_second: int, *, enforced: bool) -> None:
        self._what = what
        self._per_second = per_second
        self._enforced = enforced
        self._full_at: dict[str, float] = {}

    def spend(self, key: Key) -> None:
        if not self._enforced:
            return
        now = time.monotonic()
        backlog = max(self._full_at.get(key.id, 0.0) - now, 0.0) + 1 / self._per_second
        # The margin is for rounding, which would refuse the last call of a full burst.
        if backlog > 1 + 1e-6:
            raise NspError(
                Code.RATE_LIMITED,
                f"This key may make {self._per_second} {self._what} a second. "
                f"Wait and try again, or raise `limits.{self._what}_per_second`.",
                retry_after=backlog - 1,
            )
        self._full_at[key.id] = now + backlog


class Capacity:
    """A limit on how many of something may be under way."""

    def __init__(self, what: str, most: int) -> None:
        self._what = what
        self._most = most
        self.used = 0

    @contextmanager
    def slot(self) -> Iterator[None]:
        if self.used >= self._most:
            raise NspError(
                Code.RATE_LIMITED,
                f"The daemon already has {self._most} {self._what}. End some, or raise `limits.{self._what}`.",
                retry_after=1,
            )
        self.used += 1
        try:
            yield
        finally:
            self.used -= 1


class Guard:
    def __init__(self, owner_secret: str, keys: KeyStore, limits: Limits) -> None:
        self._owner_digest = digest(owner_secret)
        self._keys = keys
        self.verifies = Rate("verifies", limits.verifies_per_second, enforced=limits.rate_limit)
        self.actions = Rate("actions", limits.actions_per_second, enforced=limits.rate_limit)
        self.waiters = Capacity("waiters", limits.waiters)
        self.watchers = Capacity("watchers", limits.watchers)

    def authenticate(self, secret: str | None) -> Key:
        if not secret:
            raise NspError(
                Code.UNAUTHORIZED,
                "No key was sent. Put one in `x-substrate-key`; the owner's is in NSP_HOME/owner.key.",
            )
        if hmac.compare_digest(digest(secret), self._owner_digest):
            return OWNER
        return _active(self._keys.by_secret(secret))

    def recheck(self, key: Key) -> None:
        """For calls that last, which must end when their key does."""
        if key is not OWNER:
            _active(self._keys.by_id(key.id))


def require(key: Key, scope: Scope) -> None:
    if scope not in key.scopes:
        raise NspError(
            Code.FORBIDDEN,
            f"The key `{key.name}` lacks the `{scope}` scope. Make one with `nsp keys create --scope {scope}`.",
        )


def _active(key: Key | None) -> Key:
    if key is None or key.status != "active":
        cause = "is not one of this daemon's" if key is None else f"is {key.status}"
        raise NspError(Code.UNAUTHORIZED, f"The key {cause}. Use the owner's, or make one with `nsp keys create`.")
    return key
