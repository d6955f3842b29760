"""The words that a finding's `reason` shares with the terminal and the page."""
