"""The one exception that users are meant to see."""


class FugueError(ValueError):
    """Something is wrong with the user's input. The message is one line that names the cause."""
