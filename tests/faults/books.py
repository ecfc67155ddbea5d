"""Holds what NSP said of each action against what the app itself counted."""

from itertools import combinations

FIRST_QUANTITY = 3
# Of the actions with no known outcome, this many may have run between two that have one.
MOST_LATE = 4


class Restocks:
    """Each action adds an amount of its own, so the quantity that the app returns shows exactly which ones ran."""

    def __init__(self, root):
        self.action = f"{root}.restock"
        self._quantity = FIRST_QUANTITY
        self._ran = 0
        self._in_doubt = []

    def arguments(self, amount):
        return ["A-1", amount]

    def sent(self, amount):
        self._in_doubt.append(amount)

    def refused(self, amount):
        self._in_doubt.remove(amount)

    def ran(self, amount, quantity):
        self._in_doubt.remove(amount)
        others = quantity - self._quantity - amount
        groups = (group for size in range(MOST_LATE + 1) for group in combinations(self._in_doubt[::-1], size))
        late = next((group for group in groups if sum(group) == others), None)
        assert late is not None, f"adding {amount} to {self._quantity} gave {quantity}; in doubt: {self._in_doubt}"
        self._in_doubt = [each for each in self._in_doubt if each not in late]
        self._quantity, self._ran = quantity, self._ran + 1 + len(late)

    def allowed(self):
        """What the app's counter may be now."""
        return range(self._ran, self._ran + len(self._in_doubt) + 1)


class Clicks:
    """Each click on the page's button adds one to the counter."""

    action = "screen.click"

    def __init__(self):
        self._ran = self._in_doubt = 0

    def arguments(self, _number):
        return [{"role": "button", "name": "Restock"}]

    def sent(self, _number):
        self._in_doubt += 1

    def refused(self, _number):
        self._in_doubt -= 1

    def ran(self, _number, _result):
        self._ran, self._in_doubt = self._ran + 1, self._in_doubt - 1

    def allowed(self):
        return range(self._ran, self._ran + self._in_doubt + 1)


class Writes:
    """A native app has no methods, so each action stores its own number in the counter.

    An earlier action that ran again would put an earlier number back.
    """

    action = "set_calls"

    def __init__(self):
        self._allowed = {0}

    def arguments(self, number):
        return [number]

    def sent(self, number):
        self._allowed.add(number)

    def refused(self, number):
        self._allowed.remove(number)

    def ran(self, number, _result):
        self._allowed = {number}

    def allowed(self):
        return set(self._allowed)
