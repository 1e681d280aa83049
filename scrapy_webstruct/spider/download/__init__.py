"""Fetching within a site's rules and our own: robots.txt, pace, guards and rendering."""
