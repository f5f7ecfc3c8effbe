"""What a running OpenSimulator keeps: its configuration, its databases and its assets. All is only read."""
