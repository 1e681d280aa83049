"""The contacts spider: which pages of a site to read, and how the visit went."""
