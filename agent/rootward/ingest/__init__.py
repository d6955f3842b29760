"""Reads from Kafka, recordings and Prometheus, and decodes records into samples."""
