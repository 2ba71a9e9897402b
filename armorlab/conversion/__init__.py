"""Converting kits between systems, through the neutral body."""
