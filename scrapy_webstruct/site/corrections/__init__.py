"""What a user has stated about a site, and how that changes its records and its row."""
