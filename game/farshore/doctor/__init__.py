"""Whether this machine can draw Farshore, as a report for a bug."""
