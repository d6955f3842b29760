"""Keeps what an analysis was given, and reads it back from a report's download."""
