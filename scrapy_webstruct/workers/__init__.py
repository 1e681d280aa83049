"""The processes that read pages. Private."""
