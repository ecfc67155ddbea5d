"""The model that tests/targets/warehouse.py describes."""

import sys
import threading
import time
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, timezone
from decimal import Decimal
from enum import IntEnum


@dataclass
class Item:
    sku: str
    quantity: int


class Row:
    def __init__(self, id):
        self.id, self.sender, self.subject, self.size, self.unread = (
            id,
            f"user{id}@example.com",
            f"Subject {id}",
            id,
            True,
        )

    def resize(self, size):
        self.size = size


class Door:
    __slots__ = ("room",)

    def __init__(self, room):
        self.room = room


class Level(IntEnum):
    LOW = 0
    HIGH = 2


class Caseless(set):
    def __contains__(self, name):
        return any(name.lower() == each.lower() for each in self)


class Queue(dict):
    paused = True


class Plan:
    def __init__(self):
        vars(self)["seats"] = 5

    @property
    def seats(self):
        return 99


class Kinds:
    def __init__(self):
        self.balance, self.price = 20 * 10**18, 100 * 10**18
        self.share, self.cap, self.tenth, self.fifth = Decimal(100) / 3, Decimal(20) / 3, Decimal("0.1"), Decimal("0.2")
        self.level, self.floor = Level.HIGH, Level.LOW
        self.took, self.limit = timedelta(seconds=100), timedelta(seconds=90)
        self.sent = datetime(2030, 1, 1, 5, tzinfo=timezone(timedelta(hours=5)))
        self.seen = datetime(2030, 1, 1, microsecond=500_000, tzinfo=UTC)
        self.banned, self.queue, self.plan = Caseless({"Mallory"}), Queue(a=1), Plan()


class Annex:
    def __init__(self):
        self.name, self.tags, self.seen, self.prices, self.labels = "Annex", {"new"}, set(), {7: 2.5}, {}
        self.shelf = [Row(0), Row(1)]
        self.picked = self.shelf[1]
        self.door, self.kinds = Door(self), Kinds()

    @property
    def hasErrors(self):
        return bool(self.tags)

    def makeRow(self, id):
        return Row(id)

    def shelve(self, row: Row):
        self.shelf.append(row)

    def dashes(self, count: int):
        return "-" * count


class Warehouse:
    def __init__(self):
        self.name, self.open, self.ratio, self.big = "Central", True, 0.5, 9007199254740993
        self.revision, self.calls, self.token_count, self.password = 0, 0, 12, "hunter2-planted-secret"
        self.featured = None
        self.items = [Item("A-1", 3), Item("B-2", 0)]
        self.notes, self.rows, self.annex = [], [], None

    def restock(self, sku: str, amount: int) -> int:
        item = next(each for each in self.items if each.sku == sku)
        item.quantity += amount
        self.calls += 1
        return item.quantity

    def echo(self, text):
        return text

    def fail(self):
        raise RuntimeError(f"the door is locked: {self.password}")

    def hang(self):
        threading.Event().wait()


warehouse = Warehouse()


def _tick(stop, rate):
    while not stop.is_set():
        time.sleep(1 / rate)
        warehouse.revision += not stop.is_set()


def _obey(order, argument, stop):
    match order:
        case "bump":
            warehouse.revision += 1
        case "annex":
            warehouse.annex = Annex()
        case "label":
            warehouse.annex.labels[bytes.fromhex(argument[1:]).decode()] = 1
        case "calls":
            return warehouse.calls
        case "feature":
            warehouse.featured = warehouse.items[0]
        case "rows":
            warehouse.rows = [Row(id) for id in range(int(argument))]
        case "churn":
            for row in warehouse.rows[::20]:
                row.size += 1
        case "tick" if int(argument):
            stop.clear()
            threading.Thread(target=_tick, args=(stop, int(argument)), daemon=True).start()
        case "tick":
            stop.set()
    return "ok"


def main():
    stop = threading.Event()
    print("ready", flush=True)
    for line in sys.stdin:
        print(_obey(*line.strip().partition(" ")[::2], stop), flush=True)


if __name__ == "__main__":
    main()
