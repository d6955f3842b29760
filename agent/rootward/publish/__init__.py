"""Where verdicts and health figures go."""
