"""The boosted forests that decide what the CRF cannot see, and their features."""
