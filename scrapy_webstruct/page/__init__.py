"""Bytes to text, lines and tokens that know their element and source offset. Private."""
