"""The REST gateway: a thin adapter over the engine, in the JSON shapes of the published protocol."""
