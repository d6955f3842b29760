"""Samples in, verdicts out. The live agent, a replay and the demo all run on it."""
