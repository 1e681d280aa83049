"""The recipe for the bundled model: python -m training DATA."""
