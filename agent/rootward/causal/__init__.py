"""Why an outcome changed: arrays in, typed results out."""
