"""Where kernels run. `launch.backends` finds each one by name."""
