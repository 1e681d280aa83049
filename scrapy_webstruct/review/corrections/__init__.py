"""What a user changed: marks on pages, the edits to them, and the files that keep them."""
