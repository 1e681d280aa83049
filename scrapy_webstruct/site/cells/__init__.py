"""Which of a site's values goes into each cell of its row."""
