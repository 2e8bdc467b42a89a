"""A plan of phrases for a continuation: what each is for, where it goes, and which voice leads."""

from fugue.compose.phrasing.writing import write_phrases

__all__ = ["write_phrases"]
