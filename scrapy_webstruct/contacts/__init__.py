"""Entities from text, links and markup, grouped into contact records. Private."""
