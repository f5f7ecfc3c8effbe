"""Photographs of what is built on a cell, into its impostors."""
