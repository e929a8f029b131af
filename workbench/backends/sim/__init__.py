"""The simulator: the host's compiler builds the real source against include/, and engine/ runs it."""
