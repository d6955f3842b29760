"""Results in words, for the terminal, the pages and chat."""
