"""The bake, which makes a world's derived assets from its source ones. Start reading at `baker.bake`."""
