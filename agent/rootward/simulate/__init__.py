"""Systems with known causes, for the demo and for users to try the analyses on."""
