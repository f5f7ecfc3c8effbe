"""What every package needs: errors, safe file writes, progress and array types."""
