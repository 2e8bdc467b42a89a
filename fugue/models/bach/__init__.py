"""The model that has learned Bach: one voice at a time it holds, stops or strikes, and then chooses a pitch."""

from fugue.models.bach.model import BachModel

__all__ = ["BachModel"]
