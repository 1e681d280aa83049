"""HTML to a tree of elements and runs of text, with their offsets."""
