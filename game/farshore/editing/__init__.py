"""What a user adds to a region by hand."""
