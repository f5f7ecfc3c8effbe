"""The error that Farshore raises for a user to read, and the wording of all others."""

import sqlite3


class FarshoreError(Exception):
    """A failure that the user can act on. Its message names the file, the cause and the remedy."""


def is_expected(error: Exception) -> bool:
    """Tell whether an error's cause lies outside Farshore, so that a traceback would not help."""
    return isinstance(_unwrapped(error), FarshoreError | OSError | MemoryError | sqlite3.Error)


def explain(error: Exception) -> str:
    """Return a message for the user, which says what went wrong and what to try."""
    if isinstance(error, FarshoreError):
        return str(error)
    if isinstance(error, OSError):
        return f"{error.filename or 'A file'}: {error.strerror or error}. Check its path, permissions and disk space."
    if isinstance(error, MemoryError):
        return "Out of memory. Try a smaller source, or a lower --quality."
    if isinstance(_unwrapped(error), sqlite3.Error):
        return f"The world's index.sqlite failed: {error}. Check its permissions and disk space, or restore it."
    return f"{type(error).__name__}: {error}. This is a fault in Farshore; --debug shows where."


def _unwrapped(error: Exception) -> object:
    """Return the error that SQLite raised if peewee has wrapped it in one of its own, and otherwise the error."""
    return getattr(error, "orig", error)
