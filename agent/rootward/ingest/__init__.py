"""Turns records, tables and query results into samples."""
