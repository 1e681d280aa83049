"""What a crawl stores, in SQLite or Redis. Private."""
