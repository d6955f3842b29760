"""What normal looks like: the series table, time grid, history ring and moments."""
