"""Measurements against other programs. Run each as `python -m benchmarks.NAME`."""
