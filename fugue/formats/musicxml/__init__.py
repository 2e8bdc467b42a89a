"""MusicXML, plain and compressed."""

from fugue.formats.musicxml.writer import write, write_compressed

__all__ = ["write", "write_compressed"]
