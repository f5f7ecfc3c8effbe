"""Our own buildings, made of prims as a resident would make them."""
