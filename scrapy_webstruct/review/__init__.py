"""The browser page for checking and correcting results. Private."""
