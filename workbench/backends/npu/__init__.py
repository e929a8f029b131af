"""The card as a backend: bisheng builds a kernel, torch_npu launches it, and the profiler times it."""
