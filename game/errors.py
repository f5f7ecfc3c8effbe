class FarshoreError(Exception):
    """A failure that the user can act on. Its message names the file, the cause and the remedy."""
