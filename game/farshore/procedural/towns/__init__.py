"""The buildings that come with Farshore, made of prims as a resident of a grid would make them."""
