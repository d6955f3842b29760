"""The parts of the running agent: threads, wall-clock time and ownership."""
