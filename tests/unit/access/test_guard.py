import re
import time
from contextlib import closing

import pytest

from nsp_server.access.guard import Capacity, Guard, Rate, require
from nsp_server.access.keys import OWNER, Key, KeyStore, Scope, owner_secret
from nsp_server.config import Limits
from nsp_server.model.errors import NspError, SetupError
from nsp_server.store.database import open_database

AGENT = Key("1", "agent", (Scope.READ,))


@pytest.fixture
def keys(tmp_path):
    with closing(open_database(tmp_path / "nsp.db")) as database:
        yield KeyStore(database)


@pytest.fixture
def guard(keys):
    return Guard("the owner's", keys, Limits())


def refusal(call, *arguments):
    with pytest.raises(NspError) as raised:
        call(*arguments)
    return raised.value


def test_a_key_is_stored_hashed(keys, guard, tmp_path):
    key, secret = keys.create("agent", [Scope.READ, Scope.WRITE], ["https://mail"])
    assert re.fullmatch("sk_nsp_[0-9a-f]{48}", secret)
    assert (guard.authenticate(secret), guard.authenticate("the owner's")) == (key, OWNER)
    assert not any(secret[7:].encode() in file.read_bytes() for file in tmp_path.iterdir())


def test_only_the_whole_secret_is_let_in_and_no_refusal_repeats_it(keys, guard):
    key, secret = keys.create("agent", [Scope.READ])
    for wrong in (None, "", key.id, secret[:-1], secret + "0", secret.upper(), "' OR 1=1 --", "\udcff"):
        error = refusal(guard.authenticate, wrong)
        assert error.code == "unauthorized"
        assert secret[7:20] not in error.message.lower()


def test_a_revocation_by_another_process_holds_at_once(keys, guard, tmp_path):
    key, secret = keys.create("agent", [Scope.READ])
    guard.recheck(guard.authenticate(secret))
    with closing(open_database(tmp_path / "nsp.db")) as other:
        KeyStore(other).revoke(key.id)
    assert "revoked" in refusal(guard.authenticate, secret).message
    assert "revoked" in refusal(guard.recheck, key).message


def test_a_key_ends_at_its_expiry(keys, guard, monkeypatch):
    key, secret = keys.create("agent", [Scope.READ], expires_at=time.time() + 1000)
    assert guard.authenticate(secret) == key
    monkeypatch.setattr(time, "time", lambda: key.expires_at)
    assert "expired" in refusal(guard.authenticate, secret).message
    assert "expired" in refusal(guard.recheck, key).message


@pytest.mark.parametrize("held", Scope)
def test_no_scope_implies_another(held):
    key = Key("1", "agent", (held,))
    require(key, held)
    assert {refusal(require, key, scope).code for scope in Scope if scope != held} == {"forbidden"}


def test_an_app_limit_is_exact():
    key = Key("1", "agent", (Scope.READ,), ("https://mail.example", "v8-0123456789ab"))
    assert key.may_see("other", "https://mail.example")
    assert key.may_see("v8-0123456789ab", "other")
    for identity in ("https://mail.example.evil", "http://mail.example", "https://mail.example:8443", ""):
        assert not key.may_see("v8-0123456789ab-2", identity)


@pytest.mark.parametrize("per_second", [1, 3, 10, 100])
def test_each_key_has_a_rate_of_its_own(monkeypatch, per_second):
    now = 123_456.789
    monkeypatch.setattr(time, "monotonic", lambda: now)
    rate = Rate("actions", per_second, enforced=True)
    for _ in range(per_second):
        rate.spend(AGENT)
    error = refusal(rate.spend, AGENT)
    assert (error.code, error.retry_after) == ("rate_limited", pytest.approx(1 / per_second, abs=1e-6))
    rate.spend(OWNER)
    now += error.retry_after
    rate.spend(AGENT)


def test_a_slot_is_freed_however_its_use_ends():
    capacity = Capacity("watchers", 1)
    with pytest.raises(NspError, match=r"limits\.watchers"), capacity.slot(), capacity.slot():
        pass
    assert capacity.used == 0


@pytest.mark.parametrize("contents", [b" \n", b"\xff\xfe"])
def test_an_unusable_owners_key_stops_the_start(tmp_path, monkeypatch, contents):
    monkeypatch.delenv("NSP_API_KEY", raising=False)
    (tmp_path / "owner.key").write_bytes(contents)
    with pytest.raises(SetupError, match="Delete it"):
        owner_secret(tmp_path / "owner.key")
