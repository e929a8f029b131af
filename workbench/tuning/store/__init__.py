"""A study on disk, and what its results rest on."""
