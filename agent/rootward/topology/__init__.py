"""What a series is about and what it measures, from its name and labels."""
