"""The user's work as one value: pages draw it, undo keeps earlier ones, and saving writes it."""

from fugue.project.file import Autosave, decode, encode, load, save
from fugue.project.value import History, Project, Take
from fugue.project.work import Silence, Work

__all__ = ["Autosave", "History", "Project", "Silence", "Take", "Work", "decode", "encode", "load", "save"]
