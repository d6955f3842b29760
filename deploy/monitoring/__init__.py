"""Generates the dashboard, the alert rules and their tables from the agent's metric names."""
