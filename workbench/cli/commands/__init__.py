"""One module for each command. All are imported at start-up, so each imports heavy things inside `command`."""
