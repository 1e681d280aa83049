"""Labelled pages, and fitting or scoring a CRF on them."""
