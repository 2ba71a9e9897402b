"""What a house rule changes, and what is odd about a ruleset."""
