"""Sources into a world, and a world into impostors."""
