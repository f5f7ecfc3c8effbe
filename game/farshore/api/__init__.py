"""The public Python API, which `farshore` exposes."""
