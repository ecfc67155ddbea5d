"""This process's own signals, where there is no event loop to take them."""

import signal
from collections.abc import Callable


def ignore_interrupts() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def on_end(end: Callable[[], object]) -> None:
    """Has the main thread call `end` on Ctrl-C, on a request to end, and when the terminal closes."""
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        if name in signal.Signals.__members__:
            signal.signal(signal.Signals[name], lambda *_: end())


def limit_cpu_time(seconds: float) -> None:
    """Ends this process once it has computed for that long from now. 0 lifts the limit. Windows has none."""
    if hasattr(signal, "setitimer"):
        signal.setitimer(signal.ITIMER_PROF, seconds)


def was_out_of_cpu_time(exit_code: int | None) -> bool:
    return hasattr(signal, "SIGPROF") and exit_code == -signal.SIGPROF
