"""Systems with known causes, for the demo, the tests and the benchmarks."""
