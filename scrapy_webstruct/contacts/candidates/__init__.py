"""All on a page that might be a value, before any judge has seen it."""
