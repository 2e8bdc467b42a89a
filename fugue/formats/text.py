"""Text files as editors and spreadsheets save them."""

from json import detect_encoding


def decode(data: bytes) -> str:
    return data.decode(detect_encoding(data), "replace")
