"""What the CRF is told of a word and of its line."""
