"""A real server, checked against what it says of itself."""

import pytest

from nsp_client import NSPInvalidRequestError
from tests.targets.native.redis import PASSWORD, Redis

PATIENT = "capture_timeout_ms = 60000\n[walk]\ntime_ms = 60000"


@pytest.fixture
def redis():
    with Redis() as server:
        yield server


async def test_with_no_signature_the_state_agrees_with_info_and_a_watcher_sees_commands(redis, serve):
    async with serve(redis.pid, config=f"builtin_signatures = false\n{PATIENT}").client() as client:
        assert [(app.pid, app.app_name) for app in await client.list_apps()] == [(redis.pid, "redis-server")]
        redis.ask("GET", "nothing")
        info = redis.info()
        session = await client.wait_for_app(redis.pid, timeout=60)
        names = {
            "pid": "process_id",
            "runid": "run_id",
            "replid": "master_replid",
            "executable": "executable",
            "config_hz": "configured_hz",
            "arch_bits": "arch_bits",
            "stat_keyspace_misses": "keyspace_misses",
            "stat_numconnections": "total_connections_received",
        }
        assert {name: str(session.get(f"server.{name}")) for name in names} == {n: info[i] for n, i in names.items()}
        assert not session.actions
        assert session.get("server.requirepass") == "[redacted]"
        assert not [key for key, value in session.state.objects.items() if PASSWORD in str(value)]

        # INFO had not counted itself yet, and each client starts with AUTH.
        counted = int(info["total_commands_processed"]) + 1
        assert session.get("server.stat_numcommands") == counted
        async with session.watch(prefix="server.stat_numcommands") as stream:
            redis.ask("-r", "5", "INCR", "visits")
            while (await stream.next(60)).state.objects["server.stat_numcommands"] < counted + 6:
                pass
        assert redis.info()["total_commands_processed"] == str(counted + 7)


async def test_the_built_in_signature_changes_settings(redis, serve):
    async with serve(redis.pid, config=PATIENT).client() as client:
        session = await client.wait_for_app(redis.pid, timeout=60)
        assert (session.app_name, session.get("server.db[15].id")) == ("Redis", 15)
        for action, parameters, setting in [
            ("set_slowlog_threshold", {"microseconds": 0}, "slowlog-log-slower-than"),
            ("set_eviction_samples", {"samples": 9}, "maxmemory-samples"),
            ("set_idle_timeout", {"seconds": 600}, "timeout"),
        ]:
            before = redis.ask("CONFIG", "GET", setting)[1]
            done = await session.execute(action, parameters, verify=True)
            assert (done.success, str(done.result)) == (True, before)
            assert redis.ask("CONFIG", "GET", setting) == [setting, *map(str, parameters.values())]
        assert redis.ask("SLOWLOG", "LEN") != ["0"]

        with pytest.raises(NSPInvalidRequestError, match="from -2147483648 to 2147483647"):
            await session.execute("set_idle_timeout", {"seconds": 2**31})
        assert redis.ask("CONFIG", "GET", "timeout") == ["timeout", "600"]
