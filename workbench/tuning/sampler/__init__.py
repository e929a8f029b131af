"""Choosing the next config to try."""
