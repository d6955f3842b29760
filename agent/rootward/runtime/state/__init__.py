"""The snapshot that lets the agent carry on after a restart."""
