"""Learning from accepted sites how values group, and which belong in the row."""
