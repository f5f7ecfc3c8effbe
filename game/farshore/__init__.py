"""Farshore: fly a huge world and see to its far shore."""
