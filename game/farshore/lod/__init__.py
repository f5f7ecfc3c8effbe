"""Which level and grade each tile and prim is drawn at."""
