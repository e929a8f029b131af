"""A host turns a workload and a config into launches, and knows the right answer."""
