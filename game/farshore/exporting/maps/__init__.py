"""North-up pictures of a world: the one that `map` saves, and a grid's map tiles. None of this needs OpenGL."""
