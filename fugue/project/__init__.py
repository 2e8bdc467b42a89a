"""One project for each piece of work: its value, its history, its file, and a browser's shelf of them."""

from fugue.project.file import decode, encode, load, save
from fugue.project.value import Choices, Kind, Project, Take
from fugue.project.work import Silence, Work

__all__ = ["Choices", "Kind", "Project", "Silence", "Take", "Work", "decode", "encode", "load", "save"]
