"""A direct-launch program as a host: its `main` runs whole, against a runtime of our own."""
