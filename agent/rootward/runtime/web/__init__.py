"""The HTTP server: metrics, health, report pages and the alert webhook."""
