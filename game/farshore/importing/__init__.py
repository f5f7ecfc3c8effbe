"""What a user names, into a world's sources."""
