"""The export as a patch, which writes a config into the user's source."""
