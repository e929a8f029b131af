"""Reading the TOML, JSON and CSV files that users write, whatever they are for."""
