"""Typed values to JSON and back, with times as exact fractions."""

import re
from fractions import Fraction
from functools import lru_cache
from typing import TypeVar

import msgspec

from fugue.errors import FugueError

TIME = re.compile(r"\d{1,12}(/[1-9]\d{0,8})?")

T = TypeVar("T")


def to_json(value: object) -> bytes:
    return msgspec.json.encode(value, enc_hook=str)


def from_json(data: bytes, kind: type[T]) -> T:
    try:
        return msgspec.json.decode(data.decode("utf-8-sig"), type=kind, dec_hook=_time)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise FugueError(f"this is not a project file, or it is damaged: {error}") from error


def _time(_: type, text: object) -> Fraction:
    if not isinstance(text, str) or not TIME.fullmatch(text):
        raise ValueError('Expected a time such as "3/2"')
    return _fraction(text)


@lru_cache(4096)
def _fraction(text: str) -> Fraction:
    return Fraction(*map(int, text.split("/")))
