"""Plan a fugue, or the end of one, and write it."""
