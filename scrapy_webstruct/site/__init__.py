"""From many pages to one site: its bounds, its merged records and its row. Private."""
