"""From a bound launch to a library: its translation unit, its diagnostics and the strict pass."""
