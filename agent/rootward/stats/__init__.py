"""Statistics over `[series, row]` arrays, with no knowledge of what the series are."""
