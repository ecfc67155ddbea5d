"""What the daemon counts, for Prometheus. No label holds anything that an app or a client chose."""

from functools import cache

from prometheus_client import Counter, Gauge, Histogram, disable_created_metrics

from nsp_server.model.apps import Runtime
from nsp_server.model.results import Outcome

disable_created_metrics()  # type: ignore[no-untyped-call]

_SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.25, 1, 5, 30)

_captures = Histogram("nsp_capture_seconds", "Time to capture an app.", ["runtime"], buckets=_SECONDS)
CAPTURES = {runtime: _captures.labels(runtime) for runtime in Runtime}
requests = cache(Counter("nsp_requests", "Requests, by how they ended.", ["surface", "method", "code"]).labels)
ACTIONS = Counter("nsp_actions", "Dispatched actions.", ["outcome"])
# An alert on an increase misses the first of a series that did not exist before.
for _outcome in Outcome:
    ACTIONS.labels(_outcome)
ATTACHED = Gauge("nsp_attached_apps", "Apps that are attached.")
WATCHERS = Gauge("nsp_watchers", "Open watch streams.")
WAITERS = Gauge("nsp_waiters", "Verifies and actions under way.")
