"""Numbers, booleans and enums, from bytes and back."""

import math
import struct
from collections.abc import Callable, Mapping
from datetime import UTC, datetime, timedelta
from functools import cache

from nsp_server.model.values import INT64_MIN, UINT64_MAX, Value
from nsp_server.probes.native.shapes import Scalar, word

_ENCODINGS = {1: "utf-8", 2: "utf-16-le", 4: "utf-32-le"}
_EPOCH = datetime.fromtimestamp(0, UTC)


class Integer(Scalar):
    """One that reads as a whole number, and so can number a map's entry."""


class Label(Scalar):
    """One that reads as a name, and so can name a map's entry."""


@cache
def integer(size: int, *, signed: bool, is_character: bool = False) -> Scalar:
    low = -(1 << 8 * size - 1) if signed else 0
    high = low + (1 << 8 * size) - 1

    def decode(data: bytes) -> int:
        return int.from_bytes(data, "little", signed=signed)

    def decode_wide(data: bytes) -> int | str:
        return number if INT64_MIN <= (number := decode(data)) <= UINT64_MAX else str(number)

    def encode(value: Value) -> bytes:
        # Past 2^53 a double may not be the number that was meant.
        is_whole = type(value) is int or (type(value) is float and value.is_integer() and abs(value) <= 2**53)
        if not (is_whole and low <= value <= high):
            raise ValueError(f"a whole number from {low} to {high}")
        return int(value).to_bytes(size, "little", signed=signed)

    if size > 8:
        return Scalar(size, decode_wide, encode, typed=lambda _: ("integer", None))
    return Integer(size, decode, encode, _ENCODINGS.get(size) if is_character else None)


@cache
def boolean(size: int = 1) -> Scalar:
    def encode(value: Value) -> bytes:
        if type(value) is not bool:
            raise ValueError("true or false")
        return value.to_bytes(size, "little")

    return Scalar(size, any, encode)


@cache
def floating(size: int) -> Scalar:
    """A `float` or a `double`."""
    layout = struct.Struct({4: "<f", 8: "<d"}[size])
    largest = {4: 3.4028234663852886e38, 8: 1.7976931348623157e308}[size]

    def encode(value: Value) -> bytes:
        if type(value) not in (int, float) or not abs(value) <= largest:
            raise ValueError(f"a number between -{largest:.3g} and {largest:.3g}")
        return layout.pack(value)

    def shortest(data: bytes) -> float:
        """The fewest digits that spell the same `float`, so that 0.1f reads as 0.1."""
        exact: float = layout.unpack(data)[0]
        if abs(exact) < 1e38 and not exact.is_integer():
            for spelling in ("%.6g", "%.7g", "%.8g", "%.9g"):
                if layout.pack(near := float(spelling % exact)) == data:
                    return near
        return exact

    return Scalar(size, shortest if size == 4 else lambda data: layout.unpack(data)[0], encode)


def extended(*, is_x87: bool) -> Scalar:
    """An 80-bit or 128-bit number, rounded to a double."""
    fraction_bits, exponent_at = (63, 64) if is_x87 else (112, 112)

    def decode(data: bytes) -> float:
        bits = int.from_bytes(data, "little")
        exponent, fraction = bits >> exponent_at & 0x7FFF, bits & (1 << fraction_bits) - 1
        if exponent == 0x7FFF and fraction:
            return math.nan
        try:
            magnitude = math.ldexp(1 + fraction / (1 << fraction_bits), exponent - 16383)
        except OverflowError:
            magnitude = math.inf
        return -magnitude if bits >> exponent_at + 15 & 1 else magnitude

    return Scalar(16, decode)


def enumeration(base: Scalar, numbers: Mapping[str, int]) -> Scalar:
    """By name. A value that has none, such as a set of flags, is its number."""
    raw = {name: (number % (1 << 8 * base.size)).to_bytes(base.size, "little") for name, number in numbers.items()}
    names = {data: name for name, data in reversed(raw.items())}

    def encode(value: Value) -> bytes:
        if type(value) is not str or value not in raw:
            raise ValueError(f"one of {', '.join(list(raw)[:50])}")
        return raw[value]

    def decode(data: bytes) -> Value:
        return names.get(data) or base.decode(data)

    return Label(
        base.size, decode, encode, typed=lambda name: ("label", base.decode(raw[name]) if name in raw else None)
    )


def bit_field(base: Scalar, shift: int, width: int, *, signed: bool) -> Scalar:
    """Never written: that would overwrite what the app does to the neighbouring bits meanwhile."""

    def decode(data: bytes) -> Value:
        number = int.from_bytes(data, "little") >> shift & (1 << width) - 1
        if signed and number >> width - 1:
            number -= 1 << width
        return base.decode(number.to_bytes(base.size, "little", signed=signed))

    return Scalar((shift + width + 7) // 8, decode, typed=base.typed)


def date(microseconds: float) -> str | None:
    """From the start of 1970. None outside the years 1 to 9999."""
    try:
        return (_EPOCH + timedelta(microseconds=microseconds)).isoformat()
    except (OverflowError, ValueError):
        return None


def converted(base: Scalar, convert: Callable[[Value], Value]) -> Scalar:
    return Scalar(base.size, lambda data: convert(base.decode(data)))


ADDRESS = Scalar(8, lambda data: hex(address) if (address := word(data)) else None)
"""A pointer that cannot be followed."""
