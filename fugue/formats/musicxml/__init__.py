"""MusicXML, plain and compressed."""

from fugue.formats.musicxml.reader import read
from fugue.formats.musicxml.writer import write, write_compressed

__all__ = ["read", "write", "write_compressed"]
