"""Why an outcome changed: a window in, a diagnosis out. `pipeline.diagnose` is the way in."""
