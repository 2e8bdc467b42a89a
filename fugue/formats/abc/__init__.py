"""ABC notation, after version 2.1 of its standard."""

from fugue.formats.abc.fields import parse_metre
from fugue.formats.abc.tune import parse

__all__ = ["parse", "parse_metre"]
