"""Which trial wins, and how far to believe it."""
