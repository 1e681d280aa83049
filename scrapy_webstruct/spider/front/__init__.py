"""A site's front page: finding it, and telling it from what stands in its place."""
