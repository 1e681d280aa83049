"""Which values are of one record."""
