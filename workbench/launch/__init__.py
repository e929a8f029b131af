"""What every backend shares: a kernel's source, its arguments, a launch, and the record of a run."""
