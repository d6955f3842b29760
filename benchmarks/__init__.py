"""Measurements of Rootward and its peers. Run each as `python -m benchmarks.NAME`."""
