"""One of each kind of value, and traps for a reader that would run the app's code."""

import collections
import dataclasses
import datetime
import decimal
import enum
import sys
import uuid

import attrs
import numpy
import pandas
import pydantic

ran = []


class Colour(enum.IntEnum):
    RED = 1
    BLUE = 2


@dataclasses.dataclass(slots=True)
class Point:
    x: int
    y: int = 0


@attrs.define
class Tag:
    label: str


class Order(pydantic.BaseModel, validate_assignment=True):
    total: decimal.Decimal
    due: datetime.date


class Trap(list):
    def __getattr__(self, name):
        ran.append(name)

    def __eq__(self, other):
        ran.append("eq")

    def __iter__(self):
        ran.append("iter")

    def __len__(self):
        ran.append("len")

    @property
    def __class__(self):
        ran.append("class")


class Lazy:
    cached = None

    def __getattribute__(self, name):
        ran.append(name)

    @property
    def rows(self):
        ran.append("rows")


class Meta(type):
    def __eq__(cls, other):
        ran.append("class eq")

    def __hash__(cls):
        ran.append("class hash")
        return 1


class Odd(metaclass=Meta):
    pass


class Zone(datetime.tzinfo):
    def utcoffset(self, moment):
        ran.append("utcoffset")


class Status(enum.StrEnum):
    PAID = "paid"


class Shop:
    opened = 0

    def __init__(self):
        self.colour, self.point, self.tag = Colour.BLUE, Point(1), Tag("new")
        self.order = Order(total="19.99", due="2027-03-01")
        self.pair = collections.namedtuple("Pair", "left right")(1, 2.0)
        self.id, self.flag = uuid.UUID(int=7), 1
        self.by_place = {(0, 1): "door"}
        self.boxes = [{"size": 3}]
        self.samples, self.frame = (
            numpy.arange(5000),
            pandas.DataFrame({"city": ["Oslo", "Lima"], "hot": [False, True]}),
        )
        self.trap, self.lazy = Trap([5]), Lazy()
        self.odd, self.local = Odd(), datetime.datetime(2030, 1, 1, tzinfo=Zone())
        self.status, self.by_status = Status.PAID, {Status.PAID: 1}
        self.stock, self.limits = collections.Counter(tea=2), collections.defaultdict(lambda: 5)
        self.prices = pandas.Series([30, 20, 10], index=[2, 1, 0])
        self.twins = pandas.DataFrame([[1, 2]], columns=["a", "a"], index=["first"])
        self.guests = [Tag("ann"), Tag("bob")]

    def paint(
        self, colour: Colour, at: Point | None = None, *, coats: int = 1, due: datetime.date | None = None
    ) -> list:
        """Paints the shop.

        Details that are no part of the summary.
        """
        self.colour, self.point = colour, at or self.point
        return [type(colour).__name__, coats, due and due.year]


def main():
    shop = Shop()
    print("ready", flush=True)
    for line in sys.stdin:
        exec(line, globals(), {"shop": shop})
        print("ok", flush=True)


main()
