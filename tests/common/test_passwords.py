"""What messages and the process list show of a name that may hold a password."""

import pytest

from farshore.common.passwords import without_passwords


@pytest.mark.parametrize(
    ("given", "shown"),
    [
        ("mysql://me:p@ss@host:3306/grid", "mysql://me:***@host:3306/grid"),
        ("a:hunter2@host:3306/grid", "a:***@host:3306/grid"),
        ("me:/hunter2@host", "me:***@host"),
        ("--database=mysql:me:hunter2@host/grid", "--database=mysql:***@host/grid"),
        ("Server=hostPassword=hunter2", "Server=hostPassword=***"),
    ],
)
def test_a_password_is_hidden_even_in_a_mistyped_name(given, shown):
    assert without_passwords(given) == shown


@pytest.mark.parametrize("name", [r"C:\Users\me@home\OpenSim.db", "C:/me@home/a.oar", "mysql://me@host:3306/grid"])
def test_a_name_with_no_password_is_shown_whole(name):
    assert without_passwords(name) == name
