"""A report on whether this machine can draw Farshore, to paste into a bug. Begin with `report.py`."""
