"""Operates a desktop app's screen through a session, with time for a slow toolkit."""

PATIENCE = {"timeout_ms": 30_000, "verify_timeout_ms": 30_000}


async def do(session, action, name=None, until=None, *, outcome="succeeded", role=None, **parameters):
    if name:
        parameters["target"] = name if isinstance(name, dict) else {"name": name} | ({"role": role} if role else {})
    done = await session.execute(f"screen.{action}", parameters, verify_expression=until, **PATIENCE)
    assert outcome in (None, done.outcome), (name, done.outcome, done.error_message)
    return done


async def screen(session):
    return (await session.read("screen", fresh=True)).objects
