"""Check and normalise one phone, e-mail, address or block of hours. Private."""
