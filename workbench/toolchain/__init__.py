"""The compilers on this machine, and the cache of what they have built."""
