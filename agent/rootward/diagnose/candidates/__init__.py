"""Who may be to blame: a service, a node, a zone, a dependency or the traffic."""
