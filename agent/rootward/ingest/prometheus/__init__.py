"""Reading from a Prometheus server's HTTP API."""
