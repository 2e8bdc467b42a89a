"""Results as CSV files that say how they were made."""

import csv
import io
from collections.abc import Mapping, Sequence


def as_csv(rows: Sequence[Mapping[str, object]], settings: Mapping[str, object]) -> bytes:
    """Every row carries the settings and the seed, so that rows from several files can be pooled."""
    full = [{**row, **{name: value for name, value in settings.items() if name not in row}} for row in rows]
    text = io.StringIO()
    writer = csv.DictWriter(text, list(dict.fromkeys(name for row in full for name in row)))
    writer.writeheader()
    writer.writerows({name: _inert(value) for name, value in row.items()} for row in full)
    return text.getvalue().encode("utf-8-sig")  # Without the mark, Excel misreads β.


def _inert(value: object) -> object:
    """A spreadsheet would run a title that starts like a formula."""
    return f"'{value}" if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")) else value
