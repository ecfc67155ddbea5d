"""When to capture an app that somebody is watching."""

# The share of the app's time that captures may take.
CPU_SHARE = 0.04
# What a capture costs the app besides the walk.
OVERHEAD_S = 0.0002
MIN_POLL_S = 0.02
# A pushed change may run this far ahead of the budget, so that it is seen at once unless changes never stop.
PUSH_CREDIT_S = 0.5
# An action's effect mostly shows within moments, so polls after one start this close, and spread out from there.
FIRST_POLL_AFTER_ACTION_S = 0.002


class Pacing:
    def __init__(self) -> None:
        self._captured_at = 0.0
        self._rested_at = 0.0
        self.acted_at = float("-inf")

    def captured(self, now: float, walk_ms: float) -> None:
        rest = (walk_ms / 1000 + OVERHEAD_S) / CPU_SHARE
        self._captured_at = now
        # Captures that clients demand outright run up no more debt than a push could.
        self._rested_at = min(max(self._rested_at, now), now + PUSH_CREDIT_S) + rest

    def next_capture(self, *, pushed: bool) -> float:
        if pushed:
            return self._rested_at - PUSH_CREDIT_S
        eager = self._captured_at + max(FIRST_POLL_AFTER_ACTION_S, self._captured_at - self.acted_at)
        return min(eager, max(self._rested_at, self._captured_at + MIN_POLL_S))
