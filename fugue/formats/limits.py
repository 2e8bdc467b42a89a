"""How much music the readers accept."""

from fugue.errors import FugueError
from fugue.score import MAX_BARS

MAX_BYTES = 5 * 2**20
MAX_UNPACKED_BYTES = 30 * 2**20
MAX_NOTES = 50_000
MAX_PASSES = 8  # Through one repeat.


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise FugueError(f"the file is larger than the limit of {MAX_BYTES >> 20} MB")


def check_notes(notes: int) -> None:
    if notes > MAX_NOTES:
        raise FugueError(f"the piece is over the limit of {MAX_NOTES:,} notes")


def check_bars(bars: float) -> None:
    if bars > MAX_BARS:
        raise FugueError(f"the piece is over the limit of {MAX_BARS:,} bars")
