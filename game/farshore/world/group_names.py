"""The names that a user gives to groups."""

from farshore.world.schema import GroupTable
from farshore.world.world import World


def groups_named(world: World, name: str) -> set[int]:
    """Return the ids of the groups that have this name and at least one cell."""
    query = GroupTable.select(GroupTable.id).where(GroupTable.name == name, GroupTable.cells > 0)
    return {group for (group,) in world.rows(query)}


def set_group_name(world: World, group: int, name: str | None) -> None:
    """Name a group, or take its name away. Call this within `World.writing`."""
    world.run(GroupTable.update(name=name).where(GroupTable.id == group))
