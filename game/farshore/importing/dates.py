"""The dates that backups carry in the names of their files and folders."""

import re

_YEAR_FIRST = r"(?:19|20)\d\d[-_. ]?[01]\d[-_. ]?[0-3]\d"
_YEAR_LAST = r"[0-3]?\d[-_.][0-3]?\d[-_.]20\d\d"
_TIME = r"[-_. T]*[0-2]\d(?:[-_.:h]?[0-5]\d){1,2}"
_DATE = re.compile(rf"(?<!\d)(?:{_YEAR_FIRST}|{_YEAR_LAST})(?:{_TIME})?(?!\d)")


def undated(name: str) -> str:
    """Return a name or a path without the dates in it, and the times that follow those."""
    return _DATE.sub("", name)


def sortable_dates(name: str) -> list[str]:
    """Return the digits of each date in a name that begins with its year. Other dates may mean two different days."""
    return [re.sub(r"\D", "", date) for date in _DATE.findall(name) if date[:4].isdecimal()]
