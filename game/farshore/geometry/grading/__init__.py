"""Coarser grades of a mesh, for where those that its maker gave are missing, useless or too heavy."""
