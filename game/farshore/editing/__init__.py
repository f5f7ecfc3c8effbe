"""A user's changes to a world: regions, groups, landmarks and supplied models."""
