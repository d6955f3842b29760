"""Rootward ranks the root causes of an SLO breach from metrics alone."""
