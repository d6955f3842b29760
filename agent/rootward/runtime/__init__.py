"""What drives the engine: the live agent and its router, or a replay."""
