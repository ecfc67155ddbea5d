"""Functions under decorators, and a `main` that waits."""

import asyncio
import contextlib
import decimal
import functools
import sys

log = []


def audited(function):
    return functools.wraps(function)(lambda: log.append("audit") or function())


def unnamed(function):
    return lambda: function()


def listed(function):
    return functools.wraps(function)(lambda: [*function()])


class Counted:
    def __init__(self, function):
        functools.update_wrapper(self, function)

    def __call__(self, *given):
        return ["counted", self.__wrapped__(*given)]


@audited
def migrate():
    yield log.append("ran")


@unnamed
async def stream():
    yield log.append("ran")


@contextlib.contextmanager
def locked():
    yield log.append("ran")


def indirect():
    return (log.append("ran") for _ in "a")


@listed
def numbers():
    yield 1


@functools.lru_cache
def rate(amount: decimal.Decimal):
    return type(amount).__name__


@Counted
def double(amount: int):
    return 2 * amount


class Prices:
    @functools.cache  # noqa: B019
    def of(self, amount: int):
        return amount + 1


prices = Prices()


async def main():
    cart = ["tea"]
    print("ready", flush=True)
    await asyncio.to_thread(sys.stdin.read)
    return cart


asyncio.run(main())
