"""Synthetic systems with known causes, for the benchmarks and the tests."""
