import sqlite3


class FarshoreError(Exception):
    """A failure that the user can act on. Its message names the file, the cause and the remedy."""


def is_expected(error: Exception) -> bool:
    """Whether its cause lies outside Farshore."""
    return isinstance(getattr(error, "orig", error), FarshoreError | OSError | MemoryError | sqlite3.Error)


def explain(error: Exception) -> str:
    if isinstance(error, FarshoreError):
        return str(error)
    if isinstance(error, OSError):
        return f"{error.filename or 'A file'}: {error.strerror or error}. Check its path, permissions and disk space."
    if isinstance(error, MemoryError):
        return "Out of memory. Try a smaller source, or a lower --quality."
    if isinstance(getattr(error, "orig", error), sqlite3.Error):
        return f"The world's index.sqlite failed: {error}. Check its permissions and disk space, or restore it."
    return f"{type(error).__name__}: {error}. This is a fault in Farshore; --debug shows where."
