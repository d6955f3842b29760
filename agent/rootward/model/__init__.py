"""The types and names that every other package shares."""
