"""Outside file formats, to plain arrays."""
