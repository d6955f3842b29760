"""When an SLO is breached, and since when."""
