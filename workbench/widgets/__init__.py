"""Notebook widgets. They only arrange views and call tuning."""
