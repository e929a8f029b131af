"""The CSV files that the Ascend profilers write."""
